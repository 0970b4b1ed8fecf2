import { createTheme, type CSSVariablesResolver } from '@mantine/core';

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  primaryColor: 'blue',
  primaryShade: 8,
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  colors: {
    dark: [
      '#dde3ec',
      '#bcc5d3',
      '#98a3b5',
      '#6b778c',
      '#2f3847',
      '#262e3b',
      '#1e2530',
      '#161b24',
      '#0f131a',
      '#0a0d12',
    ],
  },
  headings: {
    fontWeight: '650',
    sizes: {
      h1: { fontSize: '1.5rem' },
      h2: { fontSize: '0.9375rem' },
      h3: { fontSize: '0.875rem' },
    },
  },
  components: {
    Notification: { defaultProps: { closeButtonProps: { 'aria-label': 'Dismiss' } } },
    Badge: { defaultProps: { variant: 'light', radius: 'sm', tt: 'none', fw: 600 } },
    Table: {
      defaultProps: { highlightOnHover: true, verticalSpacing: 'xs', horizontalSpacing: 'md' },
    },
    Tooltip: {
      defaultProps: { withArrow: true, events: { hover: true, focus: true, touch: true } },
    },
    Modal: {
      defaultProps: { closeButtonProps: { 'aria-label': 'Close' } },
      styles: { title: { fontWeight: 650 } },
    },
  },
});

/** Text colours that keep a contrast of 4.5 to 1 on cards and on the canvas behind them. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--canvas': '#f5f7fa',
    '--line': '#e3e8ef',
    '--mantine-color-text': '#17202e',
    '--mantine-color-dimmed': '#5b6779',
    '--mantine-color-placeholder': '#6b7585',
    '--mantine-color-orange-text': '#b43f06',
    '--mantine-color-orange-light-color': '#a83a05',
    '--mantine-color-red-text': '#c92a2a',
    '--mantine-color-red-light-color': '#b32020',
    '--mantine-color-teal-text': '#087f5b',
    '--mantine-color-teal-light-color': '#066649',
    '--mantine-color-yellow-text': '#8a5a00',
    '--mantine-color-yellow-light-color': '#7a4f00',
  },
  dark: {
    '--mantine-color-placeholder': '#8691a5',
    '--mantine-color-gray-light': 'var(--mantine-color-dark-5)',
    '--canvas': 'var(--mantine-color-dark-8)',
    '--line': 'var(--mantine-color-dark-5)',
  },
});
