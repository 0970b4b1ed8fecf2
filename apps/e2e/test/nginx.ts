import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, startChild, tempDir, workspaceRoot } from '@spillway/testbed';
import { run } from './run';

/** Runs deploy/nginx.conf as shipped, but for its ports and a new certificate. */
export async function startNginx(port: number, replicaPorts: number[]) {
  const dir = tempDir();
  const key = ['-newkey', 'rsa:2048', '-nodes', '-keyout', 'key.pem'];
  const subject = ['-subj', '/CN=spillway', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await run(findProgram('openssl'), ['req', '-x509', '-out', 'cert.pem', ...key, ...subject], dir);

  const site = readFileSync(join(workspaceRoot(), 'deploy/nginx.conf'), 'utf8')
    .replace(':7480', `:${replicaPorts[0]}`)
    .replace(':7481', `:${replicaPorts[1]}`)
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('/etc/ssl/spillway', dir);
  return { ...(await runNginx(dir, site)), certificateFile: join(dir, 'cert.pem') };
}

/** Runs nginx in `dir`, with `site` as its `http` block. */
export async function runNginx(dir: string, site: string) {
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  writeFileSync(
    join(dir, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
     http { access_log off; ${folders.join(' ')}\n${site} }`,
  );
  const nginx = startChild(findProgram('nginx'), ['-p', dir, '-c', 'nginx.conf']);
  // The file is written once the port is bound.
  await nginx.until(() => existsSync(join(dir, 'nginx.pid')));
  return nginx;
}
