import { Box, Text, UnstyledButton } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { useMemo, type CSSProperties, type ReactNode } from 'react';
import { formatCount, formatMs } from '../format/figures';
import { arrange, NARROW, WIDE, type Point } from './arrange';
import './map.css';
import { isTrouble, STATES, type Call, type Place, type State } from './state';

const colorOf = (state: State): string => `var(--mantine-color-${STATES[state].color}-6)`;

function placed({ x, y }: Point, state: State): CSSProperties {
  return { left: x, top: y, '--state': colorOf(state) } as CSSProperties;
}

function wordsOn({ state, rates }: Call): string {
  if (state === 'open') return 'Open';
  if (state === 'half-open') return 'Half-open';
  if (!rates || state === 'quiet') return STATES[state].label;
  return `${formatCount(rates.admittedPerS)}/s · ${formatMs(rates.p99Ms)}`;
}

function wordsIn({ state, rates }: Place): string {
  const { label } = STATES[state];
  return rates?.p99Ms ? `${label} · ${formatMs(rates.p99Ms)}` : label;
}

interface Props {
  places: ReadonlyMap<string, Place>;
  calls: readonly Call[];
  focus: string | undefined;
  onFocus(id: string): void;
}

/** Figures and colours change in place. Only a new or vanished call moves anything. */
export function Drawing({ places, calls, focus, onFocus }: Props): ReactNode {
  const narrow = useMediaQuery('(max-width: 36em)', false, { getInitialValueInEffect: false });
  const scale = narrow ? NARROW : WIDE;
  const shape = JSON.stringify(calls.map(({ from, to }) => [from, to]).sort());
  const { width, height, ...arranged } = useMemo(
    () => arrange(JSON.parse(shape), scale),
    [shape, scale],
  );
  const lines = arranged.lines.map((line) => ({
    ...line,
    call: calls.find(({ from, to }) => from === line.from && to === line.to)!,
  }));
  return (
    <div className="map">
      <div style={{ width, height }}>
        <svg width={width} height={height} aria-hidden>
          {(Object.keys(STATES) as State[]).map((state) => (
            <marker
              key={state}
              id={`arrow-${state}`}
              markerUnits="userSpaceOnUse"
              markerWidth={8}
              markerHeight={10}
              refX={1}
              refY={5}
              orient="auto"
            >
              <path d="M0,0 L8,5 L0,10 z" fill={colorOf(state)} />
            </marker>
          ))}
          {lines.map(({ path, call: { key, state } }) => (
            <path
              key={key}
              d={path}
              fill="none"
              stroke={colorOf(state)}
              strokeWidth={isTrouble(state) ? 2.5 : 1.5}
              strokeDasharray={STATES[state].dash}
              markerEnd={`url(#arrow-${state})`}
            />
          ))}
        </svg>
        {/* The table of calls says the same to a screen reader. */}
        {lines.map(({ call, ...at }) => {
          const { icon: Icon, label } = STATES[call.state];
          const style = { ...placed(at, call.state), height: scale.label.height };
          return (
            <div
              key={call.key}
              className="map-label figure"
              style={style}
              title={label}
              aria-hidden
            >
              <Icon size={13} />
              {!narrow && wordsOn(call)}
            </div>
          );
        })}
        {arranged.places.map(({ id, ...at }) => {
          const place = places.get(id)!;
          const { icon: Icon } = STATES[place.state];
          return (
            <UnstyledButton
              key={id}
              className="map-place"
              style={{ ...placed(at, place.state), ...scale.place }}
              data-kind={place.kind}
              data-trouble={isTrouble(place.state)}
              aria-pressed={id === focus}
              title={place.name}
              onClick={() => onFocus(id)}
            >
              {!narrow && <Icon size={18} />}
              <Box component="span" miw={0}>
                <Text component="span" display="block" size="sm" fw={600} truncate>
                  {place.name}
                </Text>
                <Text component="span" display="block" size="xs" c="dimmed" truncate>
                  {wordsIn(place)}
                </Text>
              </Box>
            </UnstyledButton>
          );
        })}
      </div>
    </div>
  );
}
