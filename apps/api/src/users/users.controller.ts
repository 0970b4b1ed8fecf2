import { Body, Controller, Delete, Get, Param, Patch, Post } from '@nestjs/common';
import { createUserSchema, nameSchema, updateUserSchema, userSchema } from '@spillway/contracts';
import type { User } from '@spillway/contracts';
import { Access, Caller } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Users, type NewUser, type UserUpdate } from './users';

/** A user reaches every service, so an admin with a scope may not make or change one. */
@Controller('api/v1/users')
@Access('unscoped-admin')
export class UsersController {
  constructor(private readonly users: Users) {}

  @Get()
  @Responds(userSchema.array(), 'The users')
  list(): Promise<User[]> {
    return this.users.list();
  }

  @Post()
  @Responds(userSchema, 'Create a user', 201)
  create(
    @Caller() caller: Principal,
    @Body({ schema: createUserSchema }) user: NewUser,
  ): Promise<User> {
    return this.users.create(caller.name, user);
  }

  @Patch(':id')
  @Responds(userSchema, "Change a user's role or password")
  update(
    @Caller() caller: Principal,
    @Param('id', { schema: nameSchema }) id: string,
    @Body({ schema: updateUserSchema }) update: UserUpdate,
  ): Promise<User> {
    return this.users.update(caller, id, update);
  }

  @Delete(':id')
  @Responds(null, 'Delete a user and end their sessions')
  remove(
    @Caller() caller: Principal,
    @Param('id', { schema: nameSchema }) id: string,
  ): Promise<void> {
    return this.users.remove(caller.name, id);
  }
}
