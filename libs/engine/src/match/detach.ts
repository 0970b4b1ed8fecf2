const scratch: Record<string, 0> = Object.create(null);

/**
 * For a string that is about to be kept. V8 makes a substring of 13 characters or more a view of its
 * parent, so a short key cut from a URL would keep the whole URL alive. Use as a property name makes
 * V8 give the string its own storage, in place.
 */
export function detach(text: string): string {
  if (text.length >= 13) {
    scratch[text] = 0;
    Reflect.deleteProperty(scratch, text);
  }
  return text;
}
