/** The milliseconds that a Retry-After header asks for, in seconds or as a date. NaN where it says neither. */
export function retryAfterMs(header: string | null | undefined): number {
  return /^\d+(\.\d+)?$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - Date.now();
}
