import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import { RefusedError } from '@spillway/engine';
import { sendProblem, startRefusal } from '../../http/answers';
import { platformOf, platforms } from './platforms';

/** Answers a `RefusedError` that leaves a handler as a refusal, where Nest would send a 500. */
export class RefusalFilter implements ExceptionFilter<RefusedError> {
  catch(error: RefusedError, host: ArgumentsHost): void {
    if (host.getType() !== 'http') throw error;
    const response = host.switchToHttp().getResponse();
    const framework = platforms[platformOf(response)];
    if (framework.headersSent(response)) framework.send(response);
    else sendProblem(framework, response, startRefusal(framework, response, error.decision));
  }
}
Catch(RefusedError)(RefusalFilter);
