/** SQLSTATEs of connections, a standby, rollbacks, resources, locks, shutdowns and input or output. */
const PASSING_STATE = /^(08|25006|40|53|55P03|57|58)/;
/** PgBouncer gives all its errors this state, so only their text tells a refusal from an outage. */
const POOLER_STATE = '08P01';
const POOLER_REFUSAL =
  /authentication failed|password|no such (user|database)|login rejected|not allowed$|(SSL|TLS) .*required|unsupported startup/;
/** Node's codes for a certificate that it does not accept, and for two sides that share no TLS. */
const TLS_REFUSAL =
  /CERT|^UNABLE_TO_VERIFY|^INVALID_(CA|PURPOSE)$|^EPROTO$|^ERR_SSL_.*(PROTOCOL|VERSION|HANDSHAKE_FAILURE|UNKNOWN_CA)/;
/** pg gives no code when it ends a login itself. */
const CLIENT_REFUSAL = /^SASL: |^The server does not support SSL|^Password must be a string/;

/** Whether an error of pg would come again however long one waited. An unknown one may pass. */
export function isRefusal(cause: unknown): boolean {
  const {
    code = '',
    severity,
    message = '',
  } = cause as { code?: string; severity?: string; message?: string };
  if (severity === undefined) return TLS_REFUSAL.test(code) || CLIENT_REFUSAL.test(message);
  return code === POOLER_STATE ? POOLER_REFUSAL.test(message) : !PASSING_STATE.test(code);
}
