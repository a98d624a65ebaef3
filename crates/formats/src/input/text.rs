//! A file as UTF-8 with `\n` line ends.

use std::io::{self, BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use domain::Result;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::archive::Bytes;
use crate::{Options, limits, options::encoding_named, refusal};

const CHUNK: usize = 64 * 1024;

pub struct TextFile<'a> {
    bytes: Bytes<'a>,
    encoding: &'static Encoding,
}

impl<'a> TextFile<'a> {
    pub fn new(mut bytes: Bytes<'a>, options: &Options) -> Result<Self> {
        let encoding = match &options.encoding {
            Some(label) => encoding_named(label)?,
            None => detect(bytes.reader()?).map_err(refusal::unreadable)?,
        };
        Ok(Self { bytes, encoding })
    }

    /// The text from its start. It always ends with a line end.
    pub fn reader(&mut self) -> Result<impl BufRead + '_> {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(self.bytes.reader()?, vec![0; CHUNK])
            .map_err(refusal::unreadable)?;
        let text = UnixLineEnds { inner: decoded.chain(&b"\n"[..]), after_return: false };
        Ok(BufReader::with_capacity(CHUNK, text))
    }

    pub fn head(&mut self) -> Result<String> {
        let mut head = Vec::new();
        self.reader()?.take(CHUNK as u64).read_to_end(&mut head).map_err(refusal::unreadable)?;
        Ok(String::from_utf8_lossy(&head).into_owned())
    }

    /// Visits each piece that `end` closes, without that byte, and the line on which it starts.
    pub fn each_piece(
        &mut self,
        end: u8,
        mut visit: impl FnMut(u64, &str) -> Result<()>,
    ) -> Result<()> {
        let mut reader = self.reader()?.take(0);
        let (mut piece, mut line) = (Vec::new(), 1);
        loop {
            piece.clear();
            reader.set_limit(limits::ROW_BYTES);
            if reader.read_until(end, &mut piece).map_err(refusal::unreadable)? == 0 {
                return Ok(());
            }
            if reader.limit() == 0 {
                return Err(refusal::too_many_bytes(format!("Line {line}"), limits::ROW_BYTES));
            }
            visit(line, &String::from_utf8_lossy(piece.strip_suffix(&[end]).unwrap_or(&piece)))?;
            line += piece.iter().filter(|&&byte| byte == b'\n').count() as u64;
        }
    }
}

/// ASCII says nothing about the encoding, so this reads on until it has seen enough of the rest.
fn detect(mut bytes: impl Read) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (mut chunk, mut telling_chunks) = (Vec::with_capacity(CHUNK), 0);
    while telling_chunks < 2 {
        chunk.clear();
        let last = bytes.by_ref().take(CHUNK as u64).read_to_end(&mut chunk)? < CHUNK;
        telling_chunks += u8::from(detector.feed(&chunk, last));
        if last {
            break;
        }
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// Lets every reader count lines as an editor does.
struct UnixLineEnds<R> {
    inner: R,
    after_return: bool,
}

impl<R: Read> Read for UnixLineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.inner.read(buffer)?;
            let (mut from, mut kept) = (0, 0);
            while from < read {
                from += usize::from(self.after_return && buffer[from] == b'\n');
                let found = memchr::memchr(b'\r', &buffer[from..read]);
                let end = found.map_or(read, |at| from + at + 1);
                buffer.copy_within(from..end, kept);
                (kept, from, self.after_return) = (kept + end - from, end, found.is_some());
                if self.after_return {
                    buffer[kept - 1] = b'\n';
                }
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}
