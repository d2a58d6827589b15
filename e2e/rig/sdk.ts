/** The host in its SDK profile, driven over standard input and output as the SDKs drive it. */

import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { Peer, RpcError } from '../../plugin/src/host/engine/rpc.ts'
import type { Sandbox } from './sandbox.ts'

export class SdkHost {
  private readonly peer: Peer
  private readonly exited: Promise<unknown>

  private constructor(private readonly child: ChildProcessWithoutNullStreams) {
    this.peer = new Peer(child.stdout, child.stdin, { request() {}, notification() {} })
    let stderr = ''
    child.stderr.on('data', (chunk) => {
      stderr += chunk
    })
    this.exited = once(child, 'close').then(() =>
      this.peer.close(new RpcError(`The host exited: ${stderr}`)),
    )
  }

  static async start(sandbox: Sandbox): Promise<SdkHost> {
    const host = new SdkHost(sandbox.spawn(['--profile', 'sdk']))
    const route = { provider: 'deepseek-official', model: 'deepseek-flash' }
    await host.peer.request('initialize', { cwd: sandbox.workspace, ...route })
    return host
  }

  /** Sends a prompt, to a new session if the id is new, and waits until the agent is idle. */
  async ask(sessionId: string, text: string): Promise<void> {
    const contentBlocks = [{ type: 'text', text }]
    await this.peer.request('session/prompt', { sessionId, contentBlocks })
    await this.peer.request('session/wait', { sessionId })
  }

  async stop(): Promise<void> {
    this.child.stdin.end()
    await this.exited
  }
}
