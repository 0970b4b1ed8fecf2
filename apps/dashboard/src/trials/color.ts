export const TRIAL_COLOR = 'blue';
