export const SHADOW_COLOR = 'violet';
