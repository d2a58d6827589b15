//! Decoding a log's series of zstd frames, past any damage between or inside them.
//!
//! A sound, small frame is decoded in one call. Any other is streamed block by block, which bounds
//! memory and hands over everything before the fault. After a fault the next frame is found by its
//! magic number; a false find fails to decode and the hunt goes on.

use std::io::{self, Read};

use memchr::memmem;
use zstd::zstd_safe::{self, DCtx, InBuffer, OutBuffer, ResetDirective};

use crate::damage::{Damage, MAX_FRAME_BYTES};
use crate::window::{FULL_READ, Window};

const OUTPUT_BYTES: usize = 512 << 10;
const MAGIC: [u8; 4] = zstd_safe::MAGICNUMBER.to_le_bytes();
const BLOCK_HEADER_BYTES: usize = 3;

/// Receives a log's decoded bytes.
pub trait Sink {
    /// More bytes.
    fn bytes(&mut self, bytes: &[u8]);
    /// Everything before this file offset has been handed over, and reading could resume there.
    fn boundary(&mut self, _offset: u64) {}
    /// The same in a plain log, but for the unfinished line that the bytes end in.
    fn plain_boundary(&mut self, _offset: u64) {}
    /// The bytes that follow do not continue the ones before.
    fn damage(&mut self, damage: Damage);
    /// Whether to read on.
    fn wants_more(&self) -> bool;
}

pub struct Decoder {
    context: DCtx<'static>,
    output: Vec<u8>,
}

impl Default for Decoder {
    fn default() -> Self {
        Self { context: DCtx::create(), output: Vec::with_capacity(OUTPUT_BYTES) }
    }
}

impl Decoder {
    /// Decodes from offset `at` to the end of the file.
    pub fn decode(
        &mut self,
        file: &mut Window,
        mut at: u64,
        sink: &mut impl Sink,
    ) -> io::Result<()> {
        while sink.wants_more() && !file.at(at, 1)?.is_empty() {
            let outcome = match self.decode_whole(file, at)? {
                Some(end) => {
                    sink.bytes(&self.output);
                    Ok(end)
                }
                None => self.decode_blocks(file, at, sink)?,
            };
            match outcome {
                Ok(end) => {
                    at = end;
                    sink.boundary(end);
                }
                Err(_) if !sink.wants_more() => break,
                Err(damage) => {
                    let next = find_magic(file, at + 1)?;
                    let is_tail = damage != Damage::TornTail || next.is_none();
                    sink.damage(if is_tail { damage } else { Damage::BadFrame(at) });
                    let Some(next) = next else { break };
                    at = next;
                }
            }
        }
        Ok(())
    }

    /// The text of one frame that is in memory, if the frame is sound and within the limit.
    pub fn inflate(&mut self, frame: &[u8]) -> Option<&[u8]> {
        self.context.reset(ResetDirective::SessionOnly).expect("a session can always be reset");
        self.output.clear();
        self.output.shrink_to(OUTPUT_BYTES);
        let text = zstd::Decoder::with_context(frame, &mut self.context);
        let size = text.take(MAX_FRAME_BYTES).read_to_end(&mut self.output).ok()?;
        (size < MAX_FRAME_BYTES as usize).then_some(&self.output)
    }

    /// Decodes a sound frame that fits the buffers into `self.output`, and returns its end.
    fn decode_whole(&mut self, file: &mut Window, at: u64) -> io::Result<Option<u64>> {
        let mut size = zstd_safe::find_frame_compressed_size(file.at(at, 1)?);
        for least in [FULL_READ / 16, FULL_READ / 2] {
            if size.is_err() {
                size = zstd_safe::find_frame_compressed_size(file.at(at, least)?);
            }
        }
        let Ok(size) = size else { return Ok(None) };
        self.output.clear();
        let decoded = self.context.decompress(&mut self.output, &file.at(at, size)?[..size]);
        Ok(decoded.is_ok().then_some(at + size as u64))
    }

    fn decode_blocks(
        &mut self,
        file: &mut Window,
        start: u64,
        sink: &mut impl Sink,
    ) -> io::Result<Result<u64, Damage>> {
        if !file.at(start, MAGIC.len())?.iter().zip(&MAGIC).all(|(byte, magic)| byte == magic) {
            return Ok(Err(Damage::Junk(start)));
        }
        self.context.reset(ResetDirective::SessionOnly).expect("a session can always be reset");
        let (mut at, mut inflated, mut step) = (start, 0, MAGIC.len());
        while sink.wants_more() {
            let available = file.at(at, step)?;
            if available.is_empty() {
                break;
            }
            let mut input = InBuffer::around(&available[..step.min(available.len())]);
            self.output.clear();
            let result = self
                .context
                .decompress_stream(&mut OutBuffer::around(&mut self.output), &mut input);
            let Ok(hint) = result else { return Ok(Err(Damage::BadFrame(start))) };
            at += input.pos() as u64;
            inflated += self.output.len() as u64;
            if inflated > MAX_FRAME_BYTES {
                return Ok(Err(Damage::HugeFrame(start)));
            }
            sink.bytes(&self.output);
            if hint == 0 {
                return Ok(Ok(at));
            }
            // The hint runs into the next block's header, and a call that fails gives no output.
            step = hint.saturating_sub(BLOCK_HEADER_BYTES).clamp(1, FULL_READ);
        }
        Ok(Err(Damage::TornTail))
    }
}

/// Hands over an uncompressed log, from offset `at` to its end.
pub fn read_plain(file: &mut Window, mut at: u64, sink: &mut impl Sink) -> io::Result<()> {
    while sink.wants_more() {
        let bytes = file.at(at, 1)?;
        if bytes.is_empty() {
            break;
        }
        at += bytes.len() as u64;
        sink.bytes(bytes);
        sink.plain_boundary(at);
    }
    Ok(())
}

fn find_magic(file: &mut Window, mut at: u64) -> io::Result<Option<u64>> {
    loop {
        let bytes = file.at(at, MAGIC.len())?;
        if bytes.len() < MAGIC.len() {
            return Ok(None);
        }
        match memmem::find(bytes, &MAGIC) {
            Some(found) => return Ok(Some(at + found as u64)),
            None => at += (bytes.len() - (MAGIC.len() - 1)) as u64,
        }
    }
}
