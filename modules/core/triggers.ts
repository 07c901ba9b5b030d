import { addAlarm } from './alarm';
import { exempt } from './exceptions';
import { Module, type Dependencies } from './module';
import type { Grantee } from './policy';
import { Role, trustService } from './role';

/** A function or a state machine. */
export interface Invocable {
  readonly arn: string;
  grantInvoke(grantee: Grantee): void;
}

interface TriggerProps {
  /** Names the trigger and its role. */
  readonly name: string;
  readonly target: Invocable;
}

export interface ScheduledTriggerProps extends TriggerProps {
  /** An EventBridge Scheduler expression, in UTC. */
  readonly schedule: string;
  /** @default {} */
  readonly input?: object;
}

/** Invokes its target on a schedule. */
export class ScheduledTrigger extends Module {
  constructor(scope: Module, id: string, { name, target, schedule, input = {} }: ScheduledTriggerProps) {
    super(scope, id, scope.deployment);
    const group = this.deployment.names.arn('scheduler', 'schedule-group/default');
    const role = new Role(this, 'role', {
      name,
      trust: trustService('scheduler', { ArnEquals: { 'aws:SourceArn': group } }),
    });
    target.grantInvoke(role);
    const trigger = this.add('aws_scheduler_schedule', {
      name,
      scheduleExpression: schedule,
      flexibleTimeWindow: { mode: 'OFF' },
      target: { arn: target.arn, roleArn: role.arn, input: JSON.stringify(input) },
      dependsOn: role.ready,
    });
    exempt(trigger, { CKV_AWS_297: 'The key would encrypt its input, which holds only names.' });
  }
}

export interface EventTriggerProps extends TriggerProps {
  /** An event pattern for the default bus. */
  readonly pattern: object;
}

/** Invokes its target with each matching event as its input. */
export class EventTrigger extends Module {
  readonly ready: Dependencies;

  constructor(scope: Module, id: string, { name, target, pattern }: EventTriggerProps) {
    super(scope, id, scope.deployment);
    const source = this.deployment.names.arn('events', `rule/${name}`);
    const role = new Role(this, 'role', {
      name,
      trust: trustService('events', { ArnEquals: { 'aws:SourceArn': source } }),
    });
    target.grantInvoke(role);
    const rule = this.add('aws_cloudwatch_event_rule', { name, eventPattern: JSON.stringify(pattern) });
    const link = this.add('aws_cloudwatch_event_target', {
      rule: rule.name,
      targetId: 'lakewright',
      arn: target.arn,
      roleArn: role.arn,
      dependsOn: role.ready,
    });
    this.ready = [link];
    addAlarm(this, {
      kind: 'start-failed',
      meaning: 'EventBridge gave up starting a run.',
      metric: { namespace: 'AWS/Events', name: 'FailedInvocations', dimensions: { RuleName: name } },
    });
  }
}
