// A host process that serves a save folder for each channel that its parent asks for.
import { fileStorage } from '../../savekit/storage/in-node.ts';
import { servePort } from '../../savekit/sync/port/serve-port.ts';
import { channelOf } from './port-channel.ts';

process.on('message', ({ channel, folder }: any) => {
  if (folder) servePort(fileStorage(folder), channelOf(process, channel), { extensions: ['.world'] });
});
process.setMaxListeners(0);
