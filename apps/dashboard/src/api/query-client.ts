import { QueryClient } from '@tanstack/react-query';

export const SESSION_KEY = ['session'];

export const queryClient = new QueryClient({
  defaultOptions: {
    // The API may be on this machine, so the browser's idea of "offline" says nothing about it.
    queries: { retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});
