//! Filters and attribute paths (RFC 7644, sections 3.4.2.2 and 3.5.2), over folded JSON.

use std::cmp::Ordering;

use domain::Timestamp;
use serde_json::Value;

use super::{
    json::items,
    refusal::{Outcome, Refusal},
};

const MOST_BYTES: usize = 2000;
const MOST_DEPTH: usize = 10;
const CORE_SCHEMAS: [&str; 2] =
    ["urn:ietf:params:scim:schemas:core:2.0:user:", "urn:ietf:params:scim:schemas:core:2.0:group:"];

#[derive(Debug, PartialEq)]
pub(super) enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    Present(Path),
    Compare(Path, Operator, Value),
}

/// `emails[type eq "work"].value`, of which only the first name is required.
#[derive(Debug, PartialEq)]
pub(super) struct Path {
    pub attribute: String,
    pub filter: Option<Box<Filter>>,
    pub part: Option<String>,
}

domain::text_enum! {
    pub(super) enum Operator {
        Equal = "eq",
        NotEqual = "ne",
        Contains = "co",
        StartsWith = "sw",
        EndsWith = "ew",
        Greater = "gt",
        AtLeast = "ge",
        Less = "lt",
        AtMost = "le",
    }
}

impl Filter {
    pub fn parse(text: &str) -> Outcome<Self> {
        Parser::whole(text, "invalidFilter", Parser::any)
    }

    pub fn matches(&self, resource: &Value) -> bool {
        match self {
            Self::All(filters) => filters.iter().all(|filter| filter.matches(resource)),
            Self::Any(filters) => filters.iter().any(|filter| filter.matches(resource)),
            Self::Not(filter) => !filter.matches(resource),
            Self::Present(path) => {
                path.values(resource).any(|value| !value.is_null() && value != "")
            }
            Self::Compare(path, operator, wanted) => path.values(resource).any(|value| {
                // `members eq "x"` compares each member's value.
                compare(&path.attribute, value.get("value").unwrap_or(value), *operator, wanted)
            }),
        }
    }

    /// The text that this attribute must equal for anything to match.
    pub fn required(&self, attribute: &str) -> Option<&str> {
        match self {
            Self::All(filters) => filters.iter().find_map(|filter| filter.required(attribute)),
            Self::Compare(path, Operator::Equal, wanted) if path.attribute == attribute => {
                wanted.as_str()
            }
            _ => None,
        }
    }

    pub fn mentions(&self, attribute: &str) -> bool {
        match self {
            Self::All(filters) | Self::Any(filters) => {
                filters.iter().any(|filter| filter.mentions(attribute))
            }
            Self::Not(filter) => filter.mentions(attribute),
            Self::Present(path) | Self::Compare(path, ..) => path.attribute == attribute,
        }
    }
}

impl Path {
    pub fn parse(text: &str) -> Outcome<Self> {
        Parser::whole(text, "invalidPath", Parser::path)
    }

    pub fn selects(&self, item: &Value) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.matches(item))
    }

    fn values<'a>(&'a self, resource: &'a Value) -> impl Iterator<Item = &'a Value> {
        let selected = items(&resource[&self.attribute]).iter().filter(|item| self.selects(item));
        selected.map(|item| self.part.as_ref().map_or(item, |part| &item[part]))
    }
}

fn compare(attribute: &str, value: &Value, operator: Operator, wanted: &Value) -> bool {
    let (Some(value), Some(wanted)) = (value.as_str(), wanted.as_str()) else {
        return operator == if value == wanted { Operator::Equal } else { Operator::NotEqual };
    };
    let times = || value.parse::<Timestamp>().ok().zip(wanted.parse::<Timestamp>().ok());
    let by_time =
        (attribute == "meta").then(times).flatten().map(|(value, wanted)| value.cmp(&wanted));
    let fold = if attribute == "externalid" { str::to_owned } else { str::to_lowercase };
    let (value, wanted) = (fold(value), fold(wanted));
    let order: Ordering = by_time.unwrap_or_else(|| value.cmp(&wanted));
    match operator {
        Operator::Equal => order.is_eq(),
        Operator::NotEqual => order.is_ne(),
        Operator::Contains => value.contains(&wanted),
        Operator::StartsWith => value.starts_with(&wanted),
        Operator::EndsWith => value.ends_with(&wanted),
        Operator::Greater => order.is_gt(),
        Operator::AtLeast => order.is_ge(),
        Operator::Less => order.is_lt(),
        Operator::AtMost => order.is_le(),
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn whole<T>(
        text: &'a str,
        scim_type: &'static str,
        rule: fn(&mut Self) -> Option<T>,
    ) -> Outcome<T> {
        if text.len() > MOST_BYTES {
            return Err(Refusal::invalid(
                scim_type,
                format!("A filter or path may have {MOST_BYTES} bytes."),
            ));
        }
        let mut parser = Self { rest: text, depth: 0 };
        rule(&mut parser).filter(|_| parser.rest.trim().is_empty()).ok_or_else(|| {
            let detail = match parser.depth > MOST_DEPTH {
                true => format!("A filter may nest {MOST_DEPTH} deep."),
                false => format!(
                    "The filter or path is malformed near byte {}.",
                    text.len() - parser.rest.len()
                ),
            };
            Refusal::invalid(scim_type, detail)
        })
    }

    fn any(&mut self) -> Option<Filter> {
        self.joined("or", |parser| parser.joined("and", Self::term).map(Filter::All)).map(
            |mut any| {
                if any.len() == 1 { any.remove(0) } else { Filter::Any(any) }
            },
        )
    }

    fn joined(&mut self, by: &str, rule: fn(&mut Self) -> Option<Filter>) -> Option<Vec<Filter>> {
        let mut filters = vec![rule(self)?];
        while self.keyword(by) {
            filters.push(rule(self)?);
        }
        Some(filters)
    }

    fn term(&mut self) -> Option<Filter> {
        if self.keyword("not") {
            self.mark('(')?;
            return Some(Filter::Not(Box::new(self.nested(')')?)));
        }
        if self.mark('(').is_some() {
            return self.nested(')');
        }
        let path = self.path()?;
        if self.keyword("pr") {
            return Some(Filter::Present(path));
        }
        match Operator::ALL.iter().find(|operator| self.keyword(operator.as_str())) {
            Some(operator) => Some(Filter::Compare(path, *operator, self.literal()?)),
            None => (path.filter.is_some() && path.part.is_none()).then_some(Filter::Present(path)),
        }
    }

    fn nested(&mut self, close: char) -> Option<Filter> {
        self.depth += 1;
        let filter = (self.depth <= MOST_DEPTH).then(|| self.any())??;
        self.depth -= 1;
        self.mark(close).map(|()| filter)
    }

    fn path(&mut self) -> Option<Path> {
        let word = self.word()?.to_lowercase();
        let name =
            CORE_SCHEMAS.iter().find_map(|schema| word.strip_prefix(schema)).unwrap_or(&word);
        // An extension's name holds dots of its own. Nothing of one is kept, so it stays whole.
        let (attribute, mut part) = match name.split_once('.').filter(|_| !name.contains(':')) {
            Some((attribute, part)) => (attribute, Some(part.to_owned())),
            None => (name, None),
        };
        let mut filter = None;
        if part.is_none() && self.mark('[').is_some() {
            filter = Some(Box::new(self.nested(']')?));
            if self.mark('.').is_some() {
                part = Some(self.word()?.to_lowercase());
            }
        }
        Some(Path { attribute: attribute.to_owned(), filter, part })
    }

    fn literal(&mut self) -> Option<Value> {
        if !self.rest.trim_start().starts_with('"') {
            return self.word()?.to_lowercase().parse().ok();
        }
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        let text = values.next()?.ok()?;
        self.rest = &self.rest[values.byte_offset()..];
        Some(text)
    }

    fn word(&mut self) -> Option<&'a str> {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"-_:.$".contains(c));
        let (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        self.rest = rest;
        Some(word).filter(|word| !word.is_empty())
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        let before = self.rest;
        let found = self.word().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        if !found {
            self.rest = before;
        }
        found
    }

    fn mark(&mut self, mark: char) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(mark)?;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn filters_mean_what_the_standard_says() {
        let user = json!({
            "username": "Clerk@acme.example", "externalid": "Ab", "active": true,
            "name": {"givenname": "AP"}, "meta": {"lastmodified": "2026-03-01T10:00:00.5Z"},
            "emails": [{"type": "work", "value": "w@acme.example"}, {"type": "home", "value": "h@home.example"}],
        });
        for (filter, expected) in [
            (r#"USERNAME EQ "clerk@ACME.example""#, true),
            (r#"urn:ietf:params:scim:schemas:core:2.0:User:userName sw "cl""#, true),
            (r#"externalId eq "ab""#, false),
            (r#"emails[type eq "work"].value eq "w@acme.example""#, true),
            (r#"emails[type eq "work" and value co "home"]"#, false),
            (r#"emails ew "home.example""#, true),
            (r#"active eq true or title pr and externalId eq "x""#, true),
            (r#"(active eq true or title pr) and externalId eq "x""#, false),
            (r#"not (name.givenName pr)"#, false),
            (r#"meta.lastModified gt "2026-03-01T11:00:00+01:00""#, true),
        ] {
            assert_eq!(Filter::parse(filter).unwrap().matches(&user), expected, "{filter}");
        }
    }

    #[test]
    fn a_malformed_or_deep_filter_is_refused() {
        let deep = format!("{}a pr{}", "(".repeat(11), ")".repeat(11));
        for filter in ["", "a", "a eq", "a eq b", "a is 1", "a eq \"b", "a pr b pr", "(a pr", &deep]
        {
            assert!(Filter::parse(filter).is_err(), "{filter}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..Default::default() })]

        #[test]
        fn any_text_stays_one_value(name in r#"(\PC|"|\\| or |\)|\]){0,20}"#) {
            let filter = Filter::parse(&format!("userName eq {}", json!(name))).unwrap();
            prop_assert_eq!(filter.required("username"), Some(name.as_str()));
            let user = json!({"username": name});
            prop_assert!(filter.matches(&user));
        }

        #[test]
        fn what_a_filter_requires_holds_of_all_that_it_matches(
            text in r#"(not )?\(?a (eq|ne) "[xy]"( (and|or) [ab] eq "[xy]"){0,2}\)?"#,
            a in "[xy]",
        ) {
            let resource = json!({"a": a, "b": "x"});
            if let Some(filter) = Filter::parse(&text).ok().filter(|filter| filter.matches(&resource)) {
                prop_assert!(filter.required("a").is_none_or(|required| required == a));
            }
        }
    }
}
