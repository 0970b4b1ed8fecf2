import { fastifyCookie } from '@fastify/cookie';
import { Body, Controller, Delete, Get, Ip, Post, Put, Res } from '@nestjs/common';
import {
  changePasswordSchema,
  linkSignInSchema,
  sessionSchema,
  setupSchema,
  signInSchema,
  type Session,
} from '@spillway/contracts';
import type { FastifyReply } from 'fastify';
import { Access, Caller } from '../auth/access';
import { SESSION_COOKIE } from '../auth/authenticator';
import { checkOrigin } from '../auth/origin';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Settings } from '../settings/settings';
import { Links, type Setup } from './links';
import { Sessions, type OpenedSession, type PasswordChange, type SignIn } from './sessions';

@Controller('api/v1')
export class SessionsController {
  constructor(
    private readonly sessions: Sessions,
    private readonly links: Links,
    private readonly settings: Settings,
  ) {}

  @Get('session')
  @Access('anyone')
  @Responds(sessionSchema, 'Who the credential belongs to')
  read(@Caller() { name, role, environment, service }: Principal): Session {
    return { name, role, environment, service };
  }

  @Post('session')
  @Access('public')
  @Responds(sessionSchema, 'Sign in with a password', 200)
  signIn(
    @Body({ schema: signInSchema }) body: SignIn,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Session> {
    return this.open(reply, () => this.sessions.signIn(body, reply.request.ip));
  }

  @Post('session/link')
  @Access('public')
  @Responds(sessionSchema, 'Sign in with the code of a one-time link', 200)
  signInByLink(
    @Body({ schema: linkSignInSchema }) { code }: { code: string },
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Session> {
    return this.open(reply, () => this.links.signIn(code));
  }

  @Post('setup')
  @Access('public')
  @Responds(sessionSchema, 'Create the first admin with the code of the setup link', 200)
  setUp(
    @Body({ schema: setupSchema }) body: Setup,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Session> {
    return this.open(reply, () => this.links.setUp(body));
  }

  @Delete('session')
  @Access('anyone')
  @Responds(null, 'Sign out')
  async signOut(
    @Caller() caller: Principal,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<void> {
    await this.sessions.signOut(caller);
    this.setCookie(reply, '', 0);
  }

  @Put('session/password')
  @Access('viewer')
  @Responds(null, 'Change your own password, and end your other sessions')
  changePassword(
    @Caller() caller: Principal,
    @Body({ schema: changePasswordSchema }) body: PasswordChange,
    @Ip() ip: string,
  ): Promise<void> {
    return this.sessions.changePassword(caller, body, ip);
  }

  private async open(reply: FastifyReply, signIn: () => Promise<OpenedSession>): Promise<Session> {
    checkOrigin(reply.request.raw, this.settings.publicUrl);
    const { secret, lifetimeMs, session } = await signIn();
    this.setCookie(reply, secret, lifetimeMs);
    return session;
  }

  private setCookie(reply: FastifyReply, secret: string, lifetimeMs: number): void {
    const { headers, protocol } = reply.request;
    // The browser's own word for the scheme holds even behind a proxy that nobody declared.
    const origin = headers.origin ?? this.settings.publicUrl ?? protocol;
    const cookie = fastifyCookie.serialize(SESSION_COOKIE, secret, {
      path: '/api',
      httpOnly: true,
      sameSite: 'strict',
      secure: origin.startsWith('https'),
      maxAge: Math.ceil(lifetimeMs / 1_000),
    });
    reply.header('set-cookie', cookie);
  }
}
