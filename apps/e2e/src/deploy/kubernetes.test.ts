import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { workspaceRoot } from '@spillway/testbed';
import { Deployment } from 'kubernetes-models/apps/v1/Deployment';
import { Ingress } from 'kubernetes-models/networking.k8s.io/v1/Ingress';
import { PodDisruptionBudget } from 'kubernetes-models/policy/v1/PodDisruptionBudget';
import { Service } from 'kubernetes-models/v1/Service';
import { expect, test } from 'vitest';
import { parse } from 'yaml';

const folder = join(workspaceRoot(), 'deploy/kubernetes');
const read = (file: string) => parse(readFileSync(join(folder, file), 'utf8'));
const models = { Deployment, Ingress, PodDisruptionBudget, Service };

test.each(readdirSync(folder))("%s fits Kubernetes's schema", (file) => {
  const manifest = read(file);
  const model = new models[manifest.kind as keyof typeof models](manifest);
  expect(() => model.validate()).not.toThrow();
});

test('the manifests name one another correctly', () => {
  const { selector, template } = read('deployment.yaml').spec;
  const service = read('service.yaml');
  expect(selector.matchLabels).toEqual(template.metadata.labels);
  expect(service.spec.selector).toEqual(template.metadata.labels);
  expect(read('disruption-budget.yaml').spec.selector).toEqual(selector);
  expect(service.spec.ports[0].targetPort).toBe(template.spec.containers[0].ports[0].name);
  expect(read('ingress.yaml').spec.rules[0].http.paths[0].backend.service).toEqual({
    name: service.metadata.name,
    port: { name: service.spec.ports[0].name },
  });
});

test('no probe depends on Postgres, whose outage would take every pod out at once', () => {
  const [pod] = read('deployment.yaml').spec.template.spec.containers;
  const probes = [pod.startupProbe, pod.livenessProbe, pod.readinessProbe];
  expect(probes.map(({ httpGet }) => httpGet.path)).toEqual(Array(3).fill('/healthz'));
});
