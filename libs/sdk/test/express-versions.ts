import express5 from 'express';
import express4 from 'express4';

export const expressVersions = [
  { version: 4, express: express4 },
  { version: 5, express: express5 },
];
