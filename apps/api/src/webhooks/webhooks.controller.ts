import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import {
  changeWebhookSchema,
  createWebhookSchema,
  deliveryPageSchema,
  deliverySchema,
  nameSchema,
  pageQuerySchema,
  webhookSchema,
  webhookSecretSchema,
} from '@spillway/contracts';
import type { ChangeWebhook, CreateWebhook, Delivery, DeliveryPage } from '@spillway/contracts';
import type { PageQuery, Webhook, WebhookSecret } from '@spillway/contracts';
import { Access, Caller } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Courier } from './courier';
import { Deliveries } from './deliveries';
import { Webhooks } from './webhooks';

const Id = (): ParameterDecorator => Param('id', { schema: nameSchema });

@Controller('api/v1/webhooks')
@Access('unscoped-admin')
export class WebhooksController {
  constructor(
    private readonly webhooks: Webhooks,
    private readonly deliveries: Deliveries,
    private readonly courier: Courier,
  ) {}

  @Get()
  @Responds(webhookSchema.array(), 'The webhooks, without their URLs and secrets')
  list(): Promise<Webhook[]> {
    return this.webhooks.list();
  }

  @Post()
  @Responds(webhookSecretSchema, 'Create a webhook; its secret is shown this once', 201)
  create(
    @Caller() caller: Principal,
    @Body({ schema: createWebhookSchema }) settings: CreateWebhook,
  ): Promise<WebhookSecret> {
    return this.webhooks.create(caller.name, settings);
  }

  @Patch(':id')
  @Responds(null, 'Change the fields that are given')
  change(
    @Caller() caller: Principal,
    @Id() id: string,
    @Body({ schema: changeWebhookSchema }) settings: ChangeWebhook,
  ): Promise<void> {
    return this.webhooks.change(caller.name, id, settings);
  }

  @Delete(':id')
  @Responds(null, 'Delete a webhook, with its outbox and its log')
  remove(@Caller() caller: Principal, @Id() id: string): Promise<void> {
    return this.webhooks.remove(caller.name, id);
  }

  @Post(':id/secret')
  @Responds(webhookSecretSchema, 'Replace the signing secret; the new one is shown this once', 200)
  replaceSecret(@Caller() caller: Principal, @Id() id: string): Promise<WebhookSecret> {
    return this.webhooks.replaceSecret(caller.name, id);
  }

  @Post(':id/test')
  @Responds(deliverySchema, 'Send a test message now, once', 200)
  async test(@Caller() caller: Principal, @Id() id: string): Promise<Delivery> {
    await this.webhooks.find(id);
    return this.courier.test(id, caller.name);
  }

  @Get(':id/deliveries')
  @Responds(deliveryPageSchema, 'The delivery log, newest first')
  async log(
    @Id() id: string,
    @Query({ schema: pageQuerySchema }) query: PageQuery,
  ): Promise<DeliveryPage> {
    await this.webhooks.find(id);
    return this.deliveries.list(id, query);
  }

  @Post(':id/deliveries/:delivery/retry')
  @Responds(null, 'Put a failed delivery back in the outbox')
  retry(
    @Id() id: string,
    @Param('delivery', { schema: pageQuerySchema.shape.before.unwrap() }) delivery: number,
  ): Promise<void> {
    return this.deliveries.retry(id, delivery);
  }
}
