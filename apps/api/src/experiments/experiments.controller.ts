import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import {
  comparisonSchema,
  durationMs,
  experimentMetricsSchema,
  experimentSchema,
  experimentStatusSchema,
  fieldIssue,
  nameSchema,
  PolicyError,
  rampSchema,
  rangeQuerySchema,
  saveResultSchema,
} from '@spillway/contracts';
import type { Comparison, ExperimentMetrics, ExperimentStatus } from '@spillway/contracts';
import type { Ramp, SaveResult, ServiceRef } from '@spillway/contracts';
import type { z } from 'zod';
import { Access, SERVICE_PATH, Target } from '../auth/access';
import { Responds } from '../http/responds';
import { EditOf, Saves } from '../policies/edit';
import type { Edit } from '../policies/policies';
import { Comparisons } from './comparisons';
import { Experiments } from './experiments';

/** The body may leave out the name, which the path gives. */
const bodySchema = experimentSchema.partial({ name: true });

const Name = (): ParameterDecorator => Param('name', { schema: nameSchema });

@Controller(`${SERVICE_PATH}/experiments`)
export class ExperimentsController {
  constructor(
    private readonly experiments: Experiments,
    private readonly comparisons: Comparisons,
  ) {}

  @Get()
  @Access('viewer')
  @Responds(experimentStatusSchema.array(), "A service's experiments, each with its verdict")
  list(@Target() ref: ServiceRef): Promise<ExperimentStatus[]> {
    return this.comparisons.list(ref);
  }

  @Get(':name')
  @Access('viewer')
  @Responds(comparisonSchema, "The comparison of an experiment's groups")
  read(@Target() ref: ServiceRef, @Name() name: string): Promise<Comparison> {
    return this.comparisons.read(ref, name);
  }

  @Get(':name/metrics')
  @Access('viewer')
  @Responds(experimentMetricsSchema, "Each group's traffic over a range")
  metrics(
    @Target() ref: ServiceRef,
    @Name() name: string,
    @Query({ schema: rangeQuerySchema }) { range }: { range: string },
  ): Promise<ExperimentMetrics> {
    return this.comparisons.metrics(ref, name, durationMs(range));
  }

  @Put(':name')
  @Access('operator')
  @Saves()
  @Responds(saveResultSchema, 'Add or replace one experiment')
  put(
    @EditOf() edit: Edit,
    @Name() name: string,
    @Body({ schema: bodySchema }) body: z.infer<typeof bodySchema>,
  ): Promise<SaveResult> {
    if ((body.name ?? name) !== name) {
      throw new PolicyError([
        fieldIssue(['name'], `is "${body.name}", but the path says "${name}"`),
      ]);
    }
    return this.experiments.put(edit, { name, ...body });
  }

  @Delete(':name')
  @Access('operator')
  @Saves()
  @Responds(saveResultSchema, 'Roll an experiment back: remove it from the policy')
  rollBack(@EditOf() edit: Edit, @Name() name: string): Promise<SaveResult> {
    return this.experiments.rollBack(edit, name);
  }

  @Post(':name/ramp')
  @Access('operator')
  @Saves()
  @Responds(saveResultSchema, "Change the treatment's share", 200)
  ramp(
    @EditOf() edit: Edit,
    @Name() name: string,
    @Body({ schema: rampSchema }) { share }: Ramp,
  ): Promise<SaveResult> {
    return this.experiments.ramp(edit, name, share);
  }

  @Post(':name/promote')
  @Access('operator')
  @Saves()
  @Responds(saveResultSchema, 'Write the treatment into the policy, and end the experiment', 200)
  promote(@EditOf() edit: Edit, @Name() name: string): Promise<SaveResult> {
    return this.experiments.promote(edit, name);
  }

  @Post(':name/pause')
  @Access('operator')
  @Responds(null, 'Give everyone the control until the experiment is resumed')
  pause(@EditOf() edit: Edit, @Name() name: string): Promise<void> {
    return this.experiments.pause(edit, name);
  }

  @Post(':name/resume')
  @Access('operator')
  @Responds(null, 'End a pause or a halt')
  resume(@EditOf() edit: Edit, @Name() name: string): Promise<void> {
    return this.experiments.resume(edit, name);
  }
}
