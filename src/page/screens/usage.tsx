import type { VNode } from 'preact';
import { formatCost, formatUsd, plural } from '../../loop/format.js';
import { onHosts } from '../../loop/pool.js';
import { pageLinks } from '../../loop/page-links.js';
import { countTokens } from '../../loop/spend.js';
import type { Usage, Used } from '../../run/report/usage.js';
import { Figure, Fold, formatMoment, Heading, Section, toneOfSpend } from '../parts/bits.js';
import { Answer, Empty, UnheardMachines } from '../parts/states.js';
import { visible } from '../parts/text.js';
import { useQuery } from '../state/query.js';

const SPANS = [7, 30, 90];
const MOST_TASKS = 10;

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const formatDay = (day: string): string =>
  new Date(`${day}T12:00`).toLocaleDateString([], { month: 'short', day: 'numeric' });

function Period({ label, period: { costUsd, capUsd } }: { label: string; period: Usage['today'] }): VNode {
  const share = capUsd > 0 ? costUsd / capUsd : undefined;
  return (
    <Figure
      label={label}
      value={formatUsd(costUsd)}
      note={capUsd > 0 ? `of ${formatUsd(capUsd)}` : 'no cap'}
      share={share}
      tone={toneOfSpend(share ?? 0)}
    />
  );
}

function Table({ what, rows }: { what: string; rows: [name: string, used: Used][] }): VNode {
  return (
    <table class="numbers">
      <thead>
        <tr>
          <th>{what}</th>
          <th>Calls</th>
          <th>Tokens</th>
          <th>Cost</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(([name, used]) => (
          <tr>
            <td>{visible(name)}</td>
            <td>{used.calls}</td>
            <td>{compact.format(countTokens(used.tokens))}</td>
            <td>{used.costBasis === 'reported' ? formatUsd(used.costUsd) : formatCost(used)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Chart({ usage: { days, from, to } }: { usage: Usage }): VNode {
  const topUsd = Math.max(...days.map(({ costUsd }) => costUsd));
  return (
    <div class="card">
      {topUsd > 0 && (
        <div role="img" aria-label={`Spend by day, at most ${formatUsd(topUsd)}. The table below has each day.`}>
          <p class="soft">{formatUsd(topUsd)}</p>
          <div class="chart">
            {days.map(({ day, costUsd }) => (
              <span title={`${formatDay(day)}: ${formatUsd(costUsd)}`}>
                <i style={{ height: `${(100 * costUsd) / topUsd}%` }} />
              </span>
            ))}
          </div>
          <p class="soft axis">
            <span>{formatDay(from)}</span>
            <span>{formatDay(to)}</span>
          </p>
        </div>
      )}
      <Fold summary="Each day" isOpen={topUsd === 0}>
        <Table
          what="Day"
          rows={days
            .filter(({ calls }) => calls > 0)
            .toReversed()
            .map((row) => [formatDay(row.day), row])}
        />
      </Fold>
    </div>
  );
}

function Spent({ usage }: { usage: Usage }): VNode {
  const { projects, models, hosts = [], tasks } = usage;
  return (
    <>
      <Section title="By day">
        <Chart usage={usage} />
      </Section>
      <div class="halves">
        <Section title="By project">
          <div class="card">
            <Table what="Project" rows={projects.map((row) => [row.project, row])} />
          </div>
        </Section>
        <Section title="By model">
          <div class="card">
            <Table what="Model" rows={models.map((row) => [`${row.agent}, ${row.model ?? 'default'}`, row])} />
          </div>
        </Section>
      </div>
      {hosts.length > 0 && (
        <Section title="By host of a pool">
          <div class="card">
            <Table what="Host" rows={hosts.map((row) => [row.host, row])} />
          </div>
        </Section>
      )}
      <Section title="The most expensive tasks">
        <div class="card">
          <Table
            what="Task"
            rows={tasks.slice(0, MOST_TASKS).map((row) => [`${row.project}: ${row.title}${onHosts(row.hosts)}`, row])}
          />
        </div>
      </Section>
    </>
  );
}

export function UsageScreen({ days }: { days: number }): VNode {
  const query = useQuery('usage', { days }, { everyMs: 15_000 });
  return (
    <>
      <Heading title="Usage" />
      <nav class="buttons" aria-label="Period">
        {SPANS.map((span) => (
          <a class="button" href={pageLinks.usage(span)} aria-current={span === days}>
            {span} days
          </a>
        ))}
      </nav>
      <Answer to={query}>
        {(usage) => (
          <>
            <UnheardMachines machines={usage.machines} />
            <div class="figures">
              <Figure
                label={`The last ${plural(days, 'day')}`}
                value={formatUsd(usage.costUsd)}
                note={`${usage.costBasis === 'unknown' ? 'or more' : usage.costBasis}, ${plural(usage.calls, 'call')}`}
              />
              <Period label="Today" period={usage.today} />
              <Period label="This month" period={usage.month} />
              {usage.quota.map(({ agent, window, leftPercent, resetsAt }) => (
                <Figure
                  label={`${agent}'s ${window} window`}
                  value={`${leftPercent}% left`}
                  note={`resets ${formatMoment(resetsAt)}`}
                  share={1 - leftPercent / 100}
                  tone={toneOfSpend(1 - leftPercent / 100)}
                />
              ))}
            </div>
            {usage.calls > 0 ? <Spent usage={usage} /> : <Empty title="No agent was called in these days" />}
          </>
        )}
      </Answer>
    </>
  );
}
