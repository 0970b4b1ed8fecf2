import {
  experimentSchema,
  fieldIssue,
  PolicyError,
  toYaml,
  validatePolicy,
  validateWith,
  withExperiment,
} from '@spillway/contracts';
import type { Experiment, Policy } from '@spillway/contracts';
import { checkText, type Checked } from '../../rules/editor/check-text';
import type { Draft } from '../../rules/form/draft';

/** Fields come in the order of the schema, whatever order they were filled in. */
export function experimentText(draft: Draft): string {
  const known = Object.keys(experimentSchema.shape).filter((field) => field in draft);
  return toYaml({ ...Object.fromEntries(known.map((field) => [field, undefined])), ...draft });
}

/** Holds an experiment to the policy in which it replaces the one called `name`. */
export function checkExperiment(text: string, policy: Policy, name?: string): Checked<Experiment> {
  return checkText(text, (value) => {
    const experiment = validateWith(experimentSchema, value);
    try {
      // Of two experiments that clash, the later one is blamed, so this one goes last.
      validatePolicy(withExperiment(withExperiment(policy, name), undefined, experiment));
    } catch (error) {
      if (!(error instanceof PolicyError)) throw error;
      throw new PolicyError(
        error.issues.map(({ path, message }) =>
          fieldIssue(path[0] === 'experiments' ? path.slice(2) : [], message),
        ),
      );
    }
    return experiment;
  });
}
