/** The images and files of questions, which the host stores as it does those of Chat. */

import { MAX_ATTACHMENT_MIB, type Upload } from '../../../shared/attachments.ts'
import type { Attachment } from '../../../wire/branches.ts'
import { service } from '../../dsh/helpers.ts'
import { requireHost } from '../../dsh/needs.ts'
import type { Scope } from '../../dsh/types.ts'
import { messageOf, RpcError } from '../../engine/rpc.ts'
import { notice } from '../../wording.ts'

export async function attach(ctx: Scope, upload: Partial<Upload>): Promise<Attachment> {
  const { name, mediaType = '', data: encoded } = upload
  if (typeof name !== 'string' || typeof encoded !== 'string') {
    throw new RpcError(
      notice('EmptyArgument', { name: typeof name === 'string' ? 'data' : 'name' }),
    )
  }
  requireHost(ctx, 'PartAttachments')
  const [store, data] = [service(ctx, 'attachments'), Buffer.from(encoded, 'base64')]
  if (data.length > MAX_ATTACHMENT_MIB << 20) {
    const cause = notice('TooLarge', { mib: MAX_ATTACHMENT_MIB })
    throw new RpcError(notice('AttachmentRefused', { name, cause }))
  }
  return store.imageLimits.mediaTypes.includes(mediaType)
    ? {
        type: 'image',
        attachment: await store.saveImage({ data, mediaType, name }).catch(refuse(name)),
      }
    : { type: 'file', attachment: await store.saveFile({ data, name }).catch(refuse(name)) }
}

/** An image as a `data:` address. */
export async function image(ctx: Scope, { attachment }: Partial<Attachment>): Promise<string> {
  if (!attachment) throw new RpcError(notice('EmptyArgument', { name: 'attachment' }))
  requireHost(ctx, 'PartAttachments')
  const { ref, data } = await service(ctx, 'attachments')
    .readImage(attachment)
    .catch(refuse(attachment.name ?? attachment.attachmentId))
  return `data:${ref.mediaType};base64,${Buffer.from(data).toString('base64')}`
}

function refuse(name: string): (error: unknown) => never {
  return (error) => {
    throw new RpcError(notice('AttachmentRefused', { name, cause: messageOf(error) }))
  }
}
