use maud::{Markup, Render, html};

use crate::{Icon, icon, icons};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Neutral,
    Info,
    Success,
    Warning,
    Danger,
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Info => "info",
            Self::Success => "success",
            Self::Warning => "warning",
            Self::Danger => "danger",
        }
    }

    fn icon(self) -> Icon {
        match self {
            Self::Neutral | Self::Info => icons::LuInfo,
            Self::Success => icons::LuCircleCheck,
            Self::Warning => icons::LuTriangleAlert,
            Self::Danger => icons::LuCircleAlert,
        }
    }
}

/// A titled box. A table or an empty state that is its whole body runs to its edges.
#[must_use]
pub struct Card {
    title: Markup,
    description: Option<Markup>,
    actions: Option<Markup>,
    body: Markup,
}

pub fn card(title: impl Render, body: impl Render) -> Card {
    Card { title: title.render(), description: None, actions: None, body: body.render() }
}

impl Card {
    pub fn description(self, description: impl Render) -> Self {
        Self { description: Some(description.render()), ..self }
    }

    pub fn actions(self, actions: impl Render) -> Self {
        Self { actions: Some(actions.render()), ..self }
    }
}

impl Render for Card {
    fn render(&self) -> Markup {
        html! {
            section.card {
                div.card-header {
                    div {
                        h2 { (self.title) }
                        @if let Some(description) = &self.description { p.muted { (description) } }
                    }
                    @if let Some(actions) = &self.actions { div.row { (actions) } }
                }
                div.card-body.stack { (self.body) }
            }
        }
    }
}

pub fn badge(tone: Tone, label: impl Render) -> Markup {
    html! { span.badge.(tone.class()) { (label) } }
}

pub fn notice(tone: Tone, body: impl Render) -> Markup {
    let role = if tone == Tone::Danger { "alert" } else { "status" };
    html! { div.notice.(tone.class()) role=(role) { (icon(tone.icon())) div { (body) } } }
}

/// Stands in for a list with nothing in it. The help says how to fill it, and may hold a button.
pub fn empty_state(picture: Icon, title: &str, help: impl Render) -> Markup {
    html! {
        div.empty { span.empty-icon { (icon(picture)) } h2 { (title) } div.muted { (help) } }
    }
}

/// A definition list: `ui::facts(html! { (ui::fact("Amount", ui::money(total))) … })`.
pub fn facts(facts: Markup) -> Markup {
    html! { dl.facts { (facts) } }
}

pub fn fact(label: &str, value: impl Render) -> Markup {
    html! { div { dt { (label) } dd { (value) } } }
}

/// A row of [`stat`] tiles.
pub fn stats(tiles: Markup) -> Markup {
    html! { dl.stats { (tiles) } }
}

/// A key figure. The note under it may be `""`, a link or a [`progress`] bar.
pub fn stat(label: &str, value: impl Render, note: impl Render) -> Markup {
    html! { div { dt { (label) } dd.figure { (value) } dd.note { (note) } } }
}

/// The label is for screen readers; show the figures beside the bar.
pub fn progress(label: &str, done: u64, total: u64) -> Markup {
    html! { progress aria-label=(label) value=(done) max=(total.max(1)) {} }
}

/// Detail that stays folded until it is asked for.
pub fn disclosure(summary: impl Render, body: impl Render) -> Markup {
    html! { details { summary { (summary) } div.stack { (body) } } }
}
