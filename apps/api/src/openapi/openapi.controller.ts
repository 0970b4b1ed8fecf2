import { Controller, Get, Injectable, type INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { z } from 'zod';
import { Access } from '../auth/access';
import { Responds } from '../http/responds';

@Injectable()
export class OpenApi {
  /** Set at start-up: no provider can be handed the application that it is a part of. */
  app!: INestApplication;
  private built?: OpenAPIObject;

  get document(): OpenAPIObject {
    return (this.built ??= this.build());
  }

  private build(): OpenAPIObject {
    const info = new DocumentBuilder()
      .setTitle('Spillway')
      .setVersion('1')
      .addBearerAuth({ type: 'http', bearerFormat: 'token' })
      .addSecurityRequirements('bearer');
    const document = SwaggerModule.createDocument(this.app, info.build());
    // Handlers take the environment and service through `@Target()`, which Swagger cannot see into.
    for (const [path, item] of Object.entries(document.paths)) {
      item.parameters = [...path.matchAll(/{(\w+)}/g)].map(([, name]) => ({
        name: name!,
        in: 'path',
        required: true,
        schema: { type: 'string' },
      }));
    }
    return document;
  }
}

@Controller('api/docs')
export class OpenApiController {
  constructor(private readonly openApi: OpenApi) {}

  @Get()
  @Access('viewer')
  @Responds(z.looseObject({}), 'This OpenAPI document')
  read(): OpenAPIObject {
    return this.openApi.document;
  }
}
