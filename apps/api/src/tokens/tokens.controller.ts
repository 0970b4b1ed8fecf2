import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import {
  createdTokenSchema,
  createTokenSchema,
  nameSchema,
  tokenSchema,
} from '@spillway/contracts';
import type { CreatedToken, Token } from '@spillway/contracts';
import { Access, Caller } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Tokens, type NewToken } from './tokens';

@Controller('api/v1/tokens')
@Access('admin')
export class TokensController {
  constructor(private readonly tokens: Tokens) {}

  @Get()
  @Responds(tokenSchema.array(), 'The tokens, without their secrets')
  list(@Caller() caller: Principal): Promise<Token[]> {
    return this.tokens.list(caller);
  }

  @Post()
  @Responds(createdTokenSchema, 'Create a token; its secret is shown this once', 201)
  create(
    @Caller() caller: Principal,
    @Body({ schema: createTokenSchema }) token: NewToken,
  ): Promise<CreatedToken> {
    return this.tokens.create(caller, token);
  }

  @Delete(':id')
  @Responds(null, 'Revoke a token and close its sockets')
  revoke(
    @Caller() caller: Principal,
    @Param('id', { schema: nameSchema }) id: string,
  ): Promise<void> {
    return this.tokens.revoke(caller, id);
  }
}
