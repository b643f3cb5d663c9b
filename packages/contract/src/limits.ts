const MiB = 1024 * 1024

/** Every limit of the wire. Lengths count characters (code points) unless the name says bytes. */
export const limits = {
  message: 1_000_000,
  title: 1_000,
  options: 50,
  option: 10_000,
  fields: 20,
  fieldLabel: 10_000,
  /** All the text of a form's fields. */
  form: 1_000_000,
  valueText: 20_000,
  /** Sealed, it still fits in `valueText`. */
  secretBytes: 12_000,
  answerText: 200_000,
  comment: 2_000,
  /** Names in a question's `to`. */
  recipients: 20,
  approvals: 100,
  name: 64,
  label: 100,
  runField: 1_000,
  /** It is indexed, and an entry of PostgreSQL's holds 2,704 bytes. A directory's name is never longer. */
  project: 255,
  /** How deep the input of a permission may nest. */
  permissionDepth: 32,
  task: 300,
  step: 200,
  /** One message of an agent between its tools, and the end of a failed step's output. */
  stepWords: 2_000,
  stepOutputLines: 20,
  /** What a machine holds for one report, and what the relay keeps of a run. The oldest steps give way to a gap. */
  steps: 100,
  stepCharacters: 32_000,
  keptSteps: 400,
  keptStepCharacters: 80_000,
  listedSteps: 50,
  stall: 10_000,
  launchPrompt: 30_000,
  /** How long a launch may take to start. */
  launchSeconds: 600,
  /** Those that one launcher is allowed. */
  folders: 100,
  promptText: 10_000,
  quickReplies: 50,
  url: 4_000,
  search: 200,
  idempotencyKey: 255,
  passkeys: 20,
  passwordMin: 8,
  password: 1_000,

  /** Of images and files together. */
  images: 10,
  imageBytes: 10 * MiB,
  /** An answer's images go to a model, and an oversized one breaks its whole conversation. */
  answerImageBytes: 1_000_000,
  answerImagePixels: 2_000,
  inlineAnswerImages: 4,
  fileBytes: 25 * MiB,
  fileName: 255,
  path: 1_000,
  /** A larger text file is only a download. */
  previewBytes: 5 * MiB,
  lineComments: 100,
  lineComment: 5_000,
  quote: 500,

  bodyBytes: 64 * 1024,
  bodyValues: 10_000,
  bodyKey: 1_000,
  /** Room for the longest text of a route when every character is written as a pair of JSON escapes. */
  questionBodyBytes: 24 * MiB,
  answerBodyBytes: 3 * MiB,
  launchBodyBytes: 512 * 1024,
  progressBodyBytes: 512 * 1024,
  /** A body that stops coming, or a large reply that is not read, is cut off after this long. */
  stallSeconds: 30,

  page: 100,
  /** A page of questions ends early once it holds this much text. */
  pageBytes: 2 * MiB,
  /** How many notes, and how many late answers, one result holds. The rest come with the next. */
  pendingPerResult: 20,
  /** A longer `wait` is served as this one. */
  pollSeconds: 60,
  questionLifeSeconds: 24 * 3600,
  questionLifeMaxSeconds: 30 * 24 * 3600,
} as const

/**
 * The bodies and replies that may be in memory at once. Text can take twice its bytes, and the relay's whole must fit
 * a heap of 256 MiB beside the one body that is being parsed. The first three are quotas.
 */
export const inFlightBytes = {
  token: 32 * MiB,
  /** With all their tokens. It leaves everyone else room for the largest body. */
  user: 40 * MiB,
  /** Of a caller who is not signed in. */
  address: 2 * MiB,
  /** All who are not signed in. */
  strangers: 8 * MiB,
  relay: 64 * MiB,
  /** What a person may take beyond `user` and `relay`. */
  reservedForPeople: 8 * MiB,
  /** A request of this size holds no more than its connection does, and is never refused. */
  uncounted: 16 * 1024,
} as const

/** Rate and count limits. `BECKON_QUOTAS=off` lifts them. */
export const quotas = {
  openQuestionsPerToken: 200,
  requestsPerSecondPerToken: 100,
  requestBurstPerToken: 1_000,
  heldConnectionsPerToken: 500,
  heldConnectionsPerUser: 200,
  storedBytesPerUser: 1024 * MiB,
  tokensPerUser: 500,
  invitationsPerUser: 200,
  machinesPerUser: 100,
  launchesPerHour: 30,
  channelsPerUser: 100,
  channelTestsPerMinute: 30,
  failedSignInsPerAccountAndAddress: 10,
  failedSignInsPerAccount: 50,
  failedSignInsPerAddress: 50,
  signInWindowSeconds: 15 * 60,
} as const

/**
 * How long bytes that a sender has handed to its system may still be on their way. A sender cannot see its buffers
 * empty, and they hold up to a few megabytes, so it adds this to its wait before it takes an upload for stalled.
 */
export const drainMs = (sentBytes: number): number => Math.min(sentBytes / 10, 180_000)
