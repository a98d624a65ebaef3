//! Splits OFX into tags, whether it is XML or the SGML that leaves its values unclosed.

use domain::Result;
use quick_xml::escape::{resolve_xml_entity, unescape_with};

use crate::{input::TextFile, limits, refusal};

#[derive(Default)]
pub struct Tag {
    /// In capitals, and with the slash of a closing tag.
    pub name: String,
    pub line: u64,
    /// The text that follows it.
    pub value: String,
}

pub fn each_tag(text: &mut TextFile, mut visit: impl FnMut(&Tag) -> Result<()>) -> Result<()> {
    let mut tag = Tag::default();
    // What ends the CDATA section or comment that we are in.
    let mut inside: Option<&str> = None;
    let mut line = 1;
    text.each_piece(b'<', |_, mut piece| {
        let (starts_on, is_continued) = (line, inside.is_some());
        line += piece.matches('\n').count() as u64;
        if !is_continued {
            for (start, end) in [("![CDATA[", "]]>"), ("!--", "-->"), ("?", ">")] {
                if let Some(rest) = piece.strip_prefix(start) {
                    (piece, inside) = (rest, Some(end));
                }
            }
        }
        if let Some(end) = inside {
            let (within, after) =
                piece.split_once(end).map_or((piece, None), |(a, b)| (a, Some(b)));
            if end == "]]>" {
                tag.value.extend([if is_continued { "<" } else { "" }, within]);
            }
            inside = inside.filter(|_| after.is_none());
            push_text(&mut tag.value, after.unwrap_or_default());
        } else if piece.starts_with("!ENTITY") {
            return Err(refusal::invalid(
                "The file declares an XML entity. Entities are not read.",
            ));
        } else if let Some((name, text)) = split_tag(piece) {
            visit(&tag)?;
            name.clone_into(&mut tag.name);
            tag.name.make_ascii_uppercase();
            tag.line = starts_on;
            tag.value.clear();
            push_text(&mut tag.value, text);
        } else {
            tag.value.push('<');
            push_text(&mut tag.value, piece);
        }
        if tag.value.len() as u64 > limits::ROW_BYTES {
            return Err(refusal::too_many_bytes(
                format!("The text at line {}", tag.line),
                limits::ROW_BYTES,
            ));
        }
        Ok(())
    })?;
    visit(&tag)
}

fn split_tag(piece: &str) -> Option<(&str, &str)> {
    let (inside, text) = piece.split_once('>')?;
    let name = inside.split(char::is_whitespace).next()?.trim_end_matches('/');
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._:".contains(&byte));
    (is_name && !name.is_empty()).then_some((name, text))
}

/// Banks write a bare `&` as often as `&amp;`.
fn push_text(value: &mut String, text: &str) {
    let entity = |name: &str| resolve_xml_entity(name).or((name == "nbsp").then_some(" "));
    value.push_str(&unescape_with(text, entity).unwrap_or(text.into()));
}
