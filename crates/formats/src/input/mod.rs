//! Opens a file: unzips it, decodes it and tells its format from its content.

mod archive;
mod sniff;
mod text;

use std::io::{Read, Seek, SeekFrom};

use calamine::Xlsx;
use domain::Result;
pub use text::TextFile;

use crate::{Format, Options, limits, refusal};

pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

pub type Workbook<'a> = Xlsx<Box<dyn Source + 'a>>;

pub enum Input<'a> {
    Text(Format, TextFile<'a>),
    Workbook(Box<Workbook<'a>>),
}

impl<'a> Input<'a> {
    pub fn open(mut source: impl Source + 'a, options: &Options) -> Result<Self> {
        if source.seek(SeekFrom::End(0)).map_err(refusal::unreadable)? > limits::FILE_BYTES {
            return Err(refusal::too_many_bytes("The file", limits::FILE_BYTES));
        }
        let mut bytes = archive::Bytes::Plain(Box::new(source));
        // A zip may hold a workbook, which is a zip again.
        for _ in 0..2 {
            if bytes.magic()?.starts_with(b"PK\x03\x04") {
                match archive::unzip(bytes)? {
                    archive::Unzipped::File(file) => bytes = file,
                    archive::Unzipped::Workbook(workbook) => return Ok(Self::Workbook(workbook)),
                }
            }
        }
        sniff::refuse_binary(&bytes.magic()?)?;
        let mut text = TextFile::new(bytes, options)?;
        Ok(Self::Text(sniff::format_of(&text.head()?)?, text))
    }

    pub fn format(&self) -> Format {
        match self {
            Self::Text(format, _) => *format,
            Self::Workbook(_) => Format::Xlsx,
        }
    }
}
