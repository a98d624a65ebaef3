use std::fmt::Display;

use maud::{Markup, Render, html};

/// A labelled form control. Each constructor takes the name that is sent, then the label.
#[must_use]
pub struct Field {
    control: Control,
    name: String,
    label: String,
    value: Option<String>,
    hint: Option<Markup>,
    error: Option<String>,
    placeholder: Option<String>,
    autocomplete: Option<&'static str>,
    required: bool,
    autofocus: bool,
    label_hidden: bool,
}

enum Control {
    Input(&'static str),
    Textarea { rows: u8 },
    Select(Vec<(String, String)>),
    Choice { kind: &'static str, checked: bool },
    File { multiple: bool },
}

impl Field {
    pub fn text(name: &str, label: &str) -> Self {
        Self::input("text", name, label)
    }

    /// An `<input>` of this type: `email`, `password`, `date`, `number`, `search`, `url`…
    pub fn input(kind: &'static str, name: &str, label: &str) -> Self {
        Self::new(Control::Input(kind), name, label)
    }

    pub fn textarea(name: &str, label: &str, rows: u8) -> Self {
        Self::new(Control::Textarea { rows }, name, label)
    }

    /// Options are (value, label). [`Field::value`] picks one.
    pub fn select(
        name: &str,
        label: &str,
        options: impl IntoIterator<Item = (impl Display, impl Display)>,
    ) -> Self {
        let options =
            options.into_iter().map(|(value, text)| (value.to_string(), text.to_string()));
        Self::new(Control::Select(options.collect()), name, label)
    }

    /// Sends `true` when checked, unless it is given another [`Field::value`].
    pub fn checkbox(name: &str, label: &str, checked: bool) -> Self {
        Self::new(Control::Choice { kind: "checkbox", checked }, name, label).value(true)
    }

    /// Give each of a group its own [`Field::value`].
    pub fn radio(name: &str, label: &str, checked: bool) -> Self {
        Self::new(Control::Choice { kind: "radio", checked }, name, label)
    }

    pub fn file(name: &str, label: &str) -> Self {
        Self::new(Control::File { multiple: false }, name, label)
    }

    pub fn files(name: &str, label: &str) -> Self {
        Self::new(Control::File { multiple: true }, name, label)
    }

    pub fn value(self, value: impl Display) -> Self {
        Self { value: Some(value.to_string()), ..self }
    }

    pub fn hint(self, hint: impl Render) -> Self {
        Self { hint: Some(hint.render()), ..self }
    }

    pub fn error(self, error: Option<impl Display>) -> Self {
        Self { error: error.map(|error| error.to_string()), ..self }
    }

    pub fn placeholder(self, example: &str) -> Self {
        Self { placeholder: Some(example.to_owned()), ..self }
    }

    pub fn autocomplete(self, token: &'static str) -> Self {
        Self { autocomplete: Some(token), ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn autofocus(self) -> Self {
        Self { autofocus: true, ..self }
    }

    /// For a control in a table, whose column already says what it is.
    pub fn label_hidden(self) -> Self {
        Self { label_hidden: true, ..self }
    }

    fn new(control: Control, name: &str, label: &str) -> Self {
        Self {
            control,
            name: name.to_owned(),
            label: label.to_owned(),
            value: None,
            hint: None,
            error: None,
            placeholder: None,
            autocomplete: None,
            required: false,
            autofocus: false,
            label_hidden: false,
        }
    }

    fn control(&self, id: &str, help: Option<&str>) -> Markup {
        let Self { name, value, placeholder, autocomplete, required, autofocus, .. } = self;
        let invalid = self.error.as_ref().map(|_| "true");
        let (kind, checked, multiple) = match &self.control {
            Control::Input(kind) => (*kind, false, false),
            Control::Choice { kind, checked } => (*kind, *checked, false),
            Control::File { multiple } => ("file", false, *multiple),
            Control::Textarea { rows } => {
                // A parser drops one leading line break, which must not be the value's own.
                return html! {
                    textarea id=(id) name=(name) rows=(rows) placeholder=[placeholder]
                        required[*required] autofocus[*autofocus]
                        aria-invalid=[invalid] aria-describedby=[help]
                    { @if let Some(value) = value { "\n" (value) } }
                };
            }
            Control::Select(options) => {
                return html! {
                    select id=(id) name=(name) required[*required] autofocus[*autofocus]
                        aria-invalid=[invalid] aria-describedby=[help]
                    {
                        @for (option, text) in options {
                            option value=(option) selected[value.as_ref() == Some(option)] { (text) }
                        }
                    }
                };
            }
        };
        html! {
            input id=(id) type=(kind) name=(name) value=[value] placeholder=[placeholder]
                autocomplete=[autocomplete] checked[checked] multiple[multiple]
                required[*required] autofocus[*autofocus]
                aria-invalid=[invalid] aria-describedby=[help];
        }
    }
}

impl Render for Field {
    fn render(&self) -> Markup {
        // Names repeat across a page's forms, so an id cannot be made from one.
        let id = format!("field-{:x}", fastrand::u64(..));
        let help = (self.hint.is_some() || self.error.is_some()).then(|| format!("{id}-help"));
        html! {
            div.field.choice[matches!(self.control, Control::Choice { .. })] {
                label.visually-hidden[self.label_hidden] for=(id) { (self.label) }
                (self.control(&id, help.as_deref()))
                @if let Some(help) = help {
                    div.help id=(help) {
                        @if let Some(error) = &self.error { p.error { (error) } }
                        @if let Some(hint) = &self.hint { p { (hint) } }
                    }
                }
            }
        }
    }
}
