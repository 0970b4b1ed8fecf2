/** Text from an instance, without what Postgres cannot store: NUL, and half a surrogate pair. */
export const storable = (text: string): string => text.replace(/[\0\p{Surrogate}]/gu, '\ufffd');
