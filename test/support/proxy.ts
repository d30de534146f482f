import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

/** A proxy for the app at `to`. `weather` may answer a request in its place. */
export async function proxy(weather: (asked: IncomingMessage, answer: ServerResponse) => unknown) {
  const front = { url: '', to: '' };
  async function serve(asked: IncomingMessage, answer: ServerResponse) {
    if (await weather(asked, answer)) return;
    const onward = request(front.to + asked.url, { method: asked.method, headers: asked.headers }, (response) =>
      response.pipe(answer.writeHead(response.statusCode!, response.headers)),
    );
    asked.pipe(onward.on('error', () => answer.destroy()));
  }
  const server = createServer((asked, answer) => void serve(asked, answer));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  front.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return front;
}
