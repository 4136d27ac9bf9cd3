const ENGLISH = {
  // The list
  title: 'Saves',
  close: 'Close',
  name: 'Name',
  defaultName: 'Save {number}',
  save: 'Save',
  saveHere: 'Save here',
  load: 'Load',
  more: 'More',
  import: 'Import',
  newGame: 'New game',
  autosave: 'Autosave',
  quickSave: 'Quick save',
  /** What a screen reader says for a button on a card. */
  buttonOf: '{action}: {name}',
  looking: 'Looking for saves…',
  empty: 'No saves yet.',
  tryAgain: 'Try again',
  exportRunning: 'Export this game',
  playTime: '{time} played',
  noPicture: 'No picture',
  damaged: 'Damaged',
  cannotSave: 'You cannot save right now.',
  blankName: 'Type a name first.',
  reservedName: 'That name belongs to the autosave. Choose another.',
  takenName: 'There is already a save with that name.',

  // One save
  back: 'Back',
  rename: 'Rename',
  export: 'Export',
  delete: 'Delete',
  earlierVersions: 'Earlier versions',
  noEarlierVersions: 'There are no earlier versions.',
  earlierVersion: 'Earlier version',
  keptVersion: 'Kept game',

  // What has happened
  working: 'Working…',
  saved: 'Saved “{name}”.',
  loaded: 'Loaded “{name}”.',
  loadedEarlier: 'Loaded an earlier version of “{name}”.',
  continued: 'Welcome back. Loaded “{name}”.',
  continuedEarlier: '“{name}” is damaged, so its earlier version from {date} was loaded.',
  continuedOther: '“{damaged}” is damaged, so “{name}” from {date} was loaded.',
  noQuickSave: 'There is no quick save yet.',
  renamed: 'Renamed to “{name}”.',
  deleted: 'Deleted “{name}”.',
  exported: 'Exported “{name}”.',
  imported: 'Imported “{name}”.',
  refusedImport: 'The game cannot use this save.',
  started: 'Started a new game.',
  chosen: 'The other game is kept among the earlier versions of “{name}”.',

  // Questions
  cancel: 'Cancel',
  later: 'Decide later',
  thisGame: 'This game',
  savedGame: 'Saved game',
  replaceTitle: 'Replace “{name}”?',
  replaceText: 'It already holds a game. You can keep both by saving this one as “{other}”.',
  replaceChangedText:
    'It was saved in another window or on another device. You can keep both by saving this game as “{other}”.',
  replace: 'Replace',
  keepBoth: 'Keep both',
  loadTitle: 'Load “{name}”?',
  loadText: 'What you have played since your last save will be lost.',
  loadSetsBackText: 'The autosave is further on, and will be replaced as you play.',
  backupTitle: '“{name}” is damaged',
  backupText: 'An earlier version is whole. Load that one?',
  deleteTitle: 'Delete “{name}”?',
  deleteText: 'Its earlier versions go with it. This cannot be undone.',
  deleteSyncedText: 'It is deleted on your other devices too.',
  deleteAutosaveText: 'Autosave will be off until you turn it on, save, load or start a new game.',
  newGameTitle: 'Start a new game?',
  newGameText: 'The autosave will follow the new game. What it holds now is kept among its earlier versions.',
  conflictTitle: 'Which game do you want to play?',
  conflictText:
    'The autosave was changed in another window or on another device. The game that you do not choose is kept among its earlier versions.',
  occupiedText:
    'The autosave holds another game than this one. The game that you do not choose is kept among its earlier versions.',
  playThis: 'Play on with this game',
  playSaved: 'Switch to the saved game',
  forkTitle: 'Which “{name}” do you want?',
  forkText:
    'It has gone on differently on two devices. The one that you do not choose is kept among its earlier versions.',
  thisDevice: 'This device',
  otherDevice: 'Other device',
  keepLocal: 'Use this device’s',
  keepRemote: 'Use the other device’s',

  // The autosave and the sync
  autosaveOn: 'Autosave is on',
  autosaved: 'Autosaved at {time}',
  autosaveOff: 'Autosave is off',
  autosaveWaits: 'Autosave needs your choice',
  autosaveFailed: 'Autosave failed',
  turnOn: 'Turn on',
  choose: 'Choose',
  synced: 'Synced',
  syncing: 'Syncing…',
  syncOffline: 'Offline: saving on this device',
  syncRefused: 'Sign in to sync',
  syncForked: 'Sync needs your choice',
  syncFailed: 'Sync failed',
  syncFailedSlot: '“{name}”: {reason}',
  syncStopped: 'Sync is off',
  slotPending: 'Not synced yet',
  slotForked: 'Differs on another device',
  slotFailed: 'Could not be synced',
};

export type TextKey = keyof typeof ENGLISH;

/** Everything that the menu says, other than errors. A word in braces stands for a value. */
export type MenuTexts = Readonly<Record<TextKey, string>>;

export const menuTexts: MenuTexts = ENGLISH;
