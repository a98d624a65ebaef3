//! Streams XML as small trees. It has no DTD, so no entity is ever fetched or expanded.

use std::io::BufRead;

use domain::Result;
use quick_xml::{
    Reader,
    escape::resolve_xml_entity,
    events::{BytesStart, Event},
};

use crate::{limits, refusal};

#[derive(Debug, Default)]
pub struct Element {
    /// Without its namespace prefix.
    pub name: String,
    pub line: u64,
    /// The `Ccy` attribute, the only one that camt uses.
    pub currency: Option<domain::Currency>,
    text: String,
    children: Vec<Element>,
    /// The memory that it holds, with its children.
    weight: u64,
}

impl Element {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first element down a path such as `BookgDt/Dt`.
    pub fn at(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |at, name| at.children.iter().find(|c| c.name == name))
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// The text at the first of these paths that has any.
    pub fn text_at(&self, paths: &[&str]) -> &str {
        let mut texts = paths.iter().filter_map(|path| self.at(path)).map(Self::text);
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }
}

/// Offers each element, as it closes, with the elements that are open around it. One that `take`
/// gives back becomes a child of its parent.
pub fn each_element(
    text: impl BufRead,
    mut take: impl FnMut(&[Element], Element) -> Result<Option<Element>>,
) -> Result<()> {
    let mut reader = Reader::from_reader(text.take(0));
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut open, mut buffer, mut line) = (Vec::<Element>::new(), Vec::new(), 1);
    loop {
        buffer.clear();
        reader.get_mut().set_limit(limits::ROW_BYTES);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(refusal::too_many_bytes(
                format!("The text at line {line}"),
                limits::ROW_BYTES,
            ));
        }
        let malformed = |cause| {
            let cause: String =
                format!("{cause}").chars().filter(|c| !c.is_control()).take(200).collect();
            refusal::invalid(format!("The XML is broken at line {line}: {cause}."))
        };
        match event.map_err(malformed)? {
            Event::Start(_) if open.len() == limits::XML_DEPTH => {
                return Err(refusal::too_large("The depth of the XML", limits::XML_DEPTH));
            }
            Event::Start(start) => open.push(element(&start, line)),
            Event::End(_) => {
                let kept = open.pop().map(|closed| take(&open, closed)).transpose()?.flatten();
                if let (Some(child), Some(parent)) = (kept, open.last_mut()) {
                    parent.weight += child.weight;
                    parent.children.push(child);
                }
            }
            Event::Text(text) => push_text(&mut open, &text),
            Event::CData(text) => push_text(&mut open, &text),
            Event::GeneralRef(name) => match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                (Ok(Some(character)), _) => push_text(&mut open, &character.to_string()),
                (_, Some(text)) => push_text(&mut open, text),
                _ => push_text(&mut open, &format!("&{};", &*name)),
            },
            Event::DocType(_) => {
                return Err(refusal::invalid(
                    "The XML has a DOCTYPE, which a statement never needs. Its entities are not read.",
                ));
            }
            Event::Eof if open.is_empty() => return Ok(()),
            Event::Eof => {
                return Err(refusal::invalid(format!("The XML is cut short at line {line}.")));
            }
            _ => {}
        }
        if open.iter().map(|element| element.weight).sum::<u64>() > limits::ENTRY_BYTES {
            return Err(refusal::too_many_bytes(
                format!("The entry at line {line}"),
                limits::ENTRY_BYTES,
            ));
        }
        line += buffer.iter().filter(|&&byte| byte == b'\n').count() as u64;
    }
}

fn element(start: &BytesStart, line: u64) -> Element {
    let name = start.local_name().into_inner().to_owned();
    let currency = start.try_get_attribute("Ccy").ok().flatten().and_then(|c| c.value.parse().ok());
    let weight = (size_of::<Element>() + name.len()) as u64;
    Element { name, line, currency, weight, ..Element::default() }
}

fn push_text(open: &mut [Element], text: &str) {
    if let Some(element) = open.last_mut()
        && !(element.text.is_empty() && text.trim_ascii().is_empty())
    {
        element.text.push_str(text);
        element.weight += text.len() as u64;
    }
}
