/** The variables that move the user's data folder into `home`, on every system. */
export const dataFolderIn = (home: string) => ({ HOME: home, XDG_DATA_HOME: home, LOCALAPPDATA: home });
