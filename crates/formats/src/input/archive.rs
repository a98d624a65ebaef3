//! Zips of one file, and the zip that an XLSX workbook is.

use std::io::{self, Cursor, Read, Seek};

use calamine::{Reader, Xlsx};
use domain::Result;
use zip::ZipArchive;

use super::{Source, Workbook};
use crate::{limits, refusal};

type Archive<'a> = ZipArchive<Box<dyn Source + 'a>>;

/// Bytes that can be read from the start again and again.
pub enum Bytes<'a> {
    Plain(Box<dyn Source + 'a>),
    Zipped(Archive<'a>, usize),
}

pub enum Unzipped<'a> {
    File(Bytes<'a>),
    Workbook(Box<Workbook<'a>>),
}

impl Bytes<'_> {
    pub fn reader(&mut self) -> Result<Box<dyn Read + '_>> {
        match self {
            Self::Plain(source) => {
                source.rewind().map_err(refusal::unreadable)?;
                Ok(Box::new(source))
            }
            Self::Zipped(archive, index) => {
                Ok(Box::new(archive.by_index(*index).map_err(refusal::unreadable)?))
            }
        }
    }

    pub fn magic(&mut self) -> Result<Vec<u8>> {
        let mut magic = Vec::new();
        self.reader()?.take(8).read_to_end(&mut magic).map_err(refusal::unreadable)?;
        Ok(magic)
    }
}

pub fn unzip(mut bytes: Bytes<'_>) -> Result<Unzipped<'_>> {
    let source: Box<dyn Source> = match bytes {
        Bytes::Plain(source) => source,
        Bytes::Zipped(..) => {
            let mut inner = Vec::new();
            let mut reader = bytes.reader()?.take(limits::WORKBOOK_BYTES);
            reader.read_to_end(&mut inner).map_err(refusal::unreadable)?;
            Box::new(Cursor::new(inner))
        }
    };
    let mut archive = ZipArchive::new(source).map_err(refusal::unreadable)?;
    if archive.len() > limits::ZIP_ENTRIES {
        return Err(refusal::too_large("The number of files in the zip", limits::ZIP_ENTRIES));
    }
    if archive.index_for_name("xl/workbook.xml").is_some() {
        check_unpacked_size(&mut archive, "The unpacked workbook", limits::WORKBOOK_BYTES)?;
        let workbook = Xlsx::new(archive.into_inner()).map_err(refusal::unreadable)?;
        return Ok(Unzipped::Workbook(Box::new(workbook)));
    }
    if ["content.xml", "xl/workbook.bin"].iter().any(|n| archive.index_for_name(n).is_some()) {
        return Err(refusal::invalid("This is an ODS or XLSB workbook. Save it as XLSX or CSV."));
    }
    let is_file = |name: &str| {
        !name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store")
    };
    let names = archive.file_names().enumerate();
    let files: Vec<usize> =
        names.filter_map(|(index, name)| is_file(&name.ok()?).then_some(index)).collect();
    let [index] = files[..] else {
        let count = files.len();
        return Err(refusal::invalid(format!("The zip holds {count} files. Give one at a time.")));
    };
    check_unpacked_size(&mut archive, "The unpacked file", limits::FILE_BYTES)?;
    Ok(Unzipped::File(Bytes::Zipped(archive, index)))
}

/// Refuses by the stated sizes, then makes sure that they are true.
fn check_unpacked_size(archive: &mut Archive, what: &str, limit: u64) -> Result<()> {
    let mut total = 0_u64;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(refusal::unreadable)?;
        total = total.saturating_add(entry.size());
    }
    if total > limit {
        return Err(refusal::too_many_bytes(what, limit));
    }
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(refusal::unreadable)?;
        let stated = entry.size();
        let unpacked = io::copy(&mut entry.take(stated + 1), &mut io::sink());
        if unpacked.map_err(refusal::unreadable)? > stated {
            return Err(refusal::unreadable("a part of the zip is larger than it states"));
        }
    }
    Ok(())
}
