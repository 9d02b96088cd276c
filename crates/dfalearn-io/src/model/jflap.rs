//! JFLAP's XML.

use std::borrow::Cow;
use std::io::{self, Write};

use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::builder::{AutomatonBuilder, check_edges, format_split_tag, get_line_number, is_epsilon, parse_split_tag};
use super::error::{ModelError, ModelNote};
use super::format::ModelFormat;
use super::options::{ReadOptions, ZeroLabel};
use super::states::StateNames;
use dfalearn_core::alphabet::Interner;
use dfalearn_core::{Control, Dfa, Error, Result, StateId, Symbol, limits};

#[derive(Default)]
struct Transition {
    from: Option<StateId>,
    to: Option<StateId>,
    /// The index into [`Document::labels`].
    label: Option<Symbol>,
    offset: u32,
}

#[derive(Default)]
struct Document<'a> {
    builder: AutomatonBuilder,
    ids: StateNames<'a>,
    /// Whether each state's element has been read. A transition may refer to a state before that.
    is_declared: Vec<bool>,
    /// The state that the `initial` option names.
    named_initial: Option<StateId>,
    labels: Interner,
    transitions: Vec<Transition>,
}

pub(super) fn read(text: &str, options: &ReadOptions<'_>, control: &Control) -> Result<AutomatonBuilder> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().trim_text_start = true;
    let mut document = Document::default();
    let parsed = document.parse(&mut reader, options.reader.initial.as_deref(), control);
    parsed.map_err(|error| error.at_line(get_line_number(text, reader.buffer_position() as usize)))?;

    let Document { mut builder, ids, is_declared, named_initial, labels, transitions } = document;
    let check_declared = |end: Option<StateId>| match end {
        Some(state) if is_declared[state.index()] => Ok(state),
        Some(state) => Err(Error::input(ModelError::UndeclaredState { id: ids.find_name(state) })),
        None => Err(ModelError::MissingEndpoint.into()),
    };
    let has_comma_symbol = labels.get(",").is_some();
    let reads_epsilon = builder.split.is_none() && options.use_zero() != Some(ZeroLabel::Symbol);
    for Transition { from, to, label, offset } in transitions {
        let label = label.map_or("", |label| &labels.names()[label.index()]);
        let added = check_declared(from).and_then(|from| {
            add_label(&mut builder, from, label, check_declared(to)?, has_comma_symbol, reads_epsilon)
        });
        added.map_err(|error| error.at_line(get_line_number(text, offset as usize)))?;
    }
    builder.nfa.starts = options.resolve_starts(builder.nfa.starts, |name| named_initial.or(ids.get(name)))?;
    Ok(builder)
}

fn wrap_xml_error(cause: impl Into<quick_xml::Error>) -> Error {
    ModelError::XmlSyntax { cause: cause.into() }.into()
}

impl<'a> Document<'a> {
    fn parse(&mut self, reader: &mut Reader<&'a [u8]>, initial: Option<&str>, control: &Control) -> Result<()> {
        let mut state = None;
        loop {
            control.check()?;
            let element = match reader.read_event().map_err(wrap_xml_error)? {
                Event::Start(element) => element,
                Event::End(element) if element.name().0 == "structure" => return Ok(()),
                Event::Eof => return Err(Error::input(ModelError::XmlTruncated)),
                Event::Comment(comment) => {
                    if let Some(tag) = comment.trim().strip_prefix("dfalearn_split: ") {
                        self.builder.split = Some(parse_split_tag(tag)?);
                    }
                    continue;
                }
                _ => continue,
            };
            match (element.name().0, state, self.transitions.last_mut()) {
                ("type", ..) => check_type(read_element_text(reader, &element)?.trim())?,
                ("state" | "block", ..) => state = Some(self.declare_state(&element, initial)?),
                ("initial", Some(state), _) => self.builder.nfa.starts.push(state),
                ("final", Some(state), _) => self.builder.nfa.accepting[state.index()] = true,
                ("transition", _, Some(last_item)) if last_item.from.is_none() => {
                    return Err(Error::input(ModelError::MissingEndpoint));
                }
                ("transition", ..) => {
                    check_edges(self.transitions.len())?;
                    self.transitions.push(Transition { offset: reader.buffer_position() as u32, ..Default::default() });
                }
                (end @ ("from" | "to"), _, Some(_)) => {
                    let state = Some(self.intern_state(read_element_text(reader, &element)?)?);
                    if let Some(transition) = self.transitions.last_mut() {
                        *(if end == "from" { &mut transition.from } else { &mut transition.to }) = state;
                    }
                }
                ("read", _, Some(transition)) => {
                    let label = read_element_text(reader, &element)?;
                    transition.label = (!label.is_empty()).then(|| self.labels.intern(&label));
                    limits::check_table(1, self.labels.names().len())?;
                }
                ("structure" | "automaton", ..) => {}
                _ => reader.read_to_end(element.name()).map(drop).map_err(wrap_xml_error)?,
            }
        }
    }

    /// Returns the state with this `id`, and adds it if it is new.
    fn intern_state(&mut self, id: Cow<'a, str>) -> Result<StateId> {
        let state = self.ids.intern(if id.trim().len() == id.len() { id } else { id.trim().to_owned().into() })?;
        self.is_declared.resize(self.ids.len(), false);
        self.builder.nfa.accepting.resize(self.ids.len(), false);
        Ok(state)
    }

    fn declare_state(&mut self, element: &BytesStart<'_>, initial: Option<&str>) -> Result<StateId> {
        let attribute = |name| {
            let found = element.try_get_attribute(name).map_err(wrap_xml_error)?;
            found.map(|found| found.normalized_value(XmlVersion::Implicit1_0).map_err(wrap_xml_error)).transpose()
        };
        let id = attribute("id")?.ok_or_else(|| Error::input(ModelError::MissingStateId))?;
        let state = self.intern_state(id.to_string().into())?;
        if std::mem::replace(&mut self.is_declared[state.index()], true) {
            return Err(Error::input(ModelError::DuplicateStateId { id: id.into_owned() }));
        }
        if initial.is_some() && attribute("name")?.as_deref() == initial {
            self.named_initial.get_or_insert(state);
        }
        Ok(state)
    }
}

fn read_element_text<'a>(reader: &mut Reader<&'a [u8]>, element: &BytesStart<'_>) -> Result<Cow<'a, str>> {
    let raw = reader.read_text(element.name()).map_err(wrap_xml_error)?.into_inner();
    match raw.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(verbatim) => Ok(verbatim.to_owned().into()),
        None if raw.contains('<') => {
            Err(Error::input(ModelError::XmlNestedMarkup { element: element.name().0.to_owned() }))
        }
        None if raw.contains('&') => Ok(unescape(&raw).map_err(wrap_xml_error)?.into_owned().into()),
        None => Ok(raw),
    }
}

fn check_type(name: &str) -> Result<()> {
    let machine = match name {
        "fa" => return Ok(()),
        "mealy" => "a Mealy machine",
        "moore" => "a Moore machine",
        "pda" => "a pushdown automaton",
        "turing" | "turingbb" => "a Turing machine",
        "grammar" => "a grammar",
        "re" => "a regular expression",
        _ => "another kind of JFLAP file",
    };
    Err(ModelError::UnsupportedType { machine, name: name.to_owned() }.into())
}

/// Adds the transitions for `label`: a string of characters, a range such as `[0-9]`, or a comma-separated list.
fn add_label(
    builder: &mut AutomatonBuilder,
    from: StateId,
    label: &str,
    to: StateId,
    has_comma_symbol: bool,
    reads_epsilon: bool,
) -> Result<()> {
    let add = |builder: &mut AutomatonBuilder, from, name: &str, to| {
        let symbol = (!(name.is_empty() || (reads_epsilon && is_epsilon(name)))).then_some(name);
        let symbol = symbol.map(|name| builder.symbol(name)).transpose()?;
        builder.add_move(from, symbol, to)
    };
    if builder.split.is_some() || label.chars().nth(1).is_none() {
        return add(builder, from, label, to);
    }
    if let ['[', first, '-', last_item, ']'] = label.chars().take(6).collect::<Vec<_>>()[..] {
        return (first..=last_item).try_for_each(|character| add(builder, from, &character.to_string(), to));
    }
    if !has_comma_symbol && label.contains(',') && label.split(',').all(|part| part.trim().chars().count() == 1) {
        if builder.notes.is_empty() {
            builder.notes.push(ModelNote::JflapLabelSplit);
        }
        return label.split(',').try_for_each(|part| add(builder, from, part.trim(), to));
    }
    let mut source = from;
    for (at, character) in label.char_indices() {
        let end = at + character.len_utf8();
        let target = if end == label.len() { to } else { builder.add_state(false)? };
        add(builder, source, &label[at..end], target)?;
        source = target;
    }
    Ok(())
}

pub(super) fn write(out: &mut dyn Write, dfa: &Dfa) -> io::Result<()> {
    const SPACING: usize = 130;
    let label = |name: &String| {
        if name.contains(|c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')) {
            return Err(ModelError::UnrepresentableSymbol { format: ModelFormat::Jflap, name: name.clone() }.into());
        }
        Ok(escape(name).replace('\r', "&#13;").replace('\n', "&#10;"))
    };
    let labels: Vec<String> = dfa.alphabet().names().iter().map(label).collect::<io::Result<_>>()?;
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<structure>\n\t<type>fa</type>")?;
    writeln!(out, "\t<!-- dfalearn_split: {} -->\n\t<automaton>", format_split_tag(dfa.alphabet().split()))?;
    let columns = (dfa.state_count() - 1).isqrt() + 1;
    for (state, &accepts) in dfa.accepting().iter().enumerate() {
        // Odd columns sit lower, so that an edge along a row misses the states between its ends.
        let (row, column) = (state / columns, state % columns);
        let (x, y) = (SPACING * (column + 1), SPACING * (row + 1) + column % 2 * SPACING / 3);
        let initial = if state == 0 { "<initial/>" } else { "" };
        let last_item = if accepts { "<final/>" } else { "" };
        writeln!(out, "\t\t<state id=\"{state}\" name=\"q{state}\"><x>{x}</x><y>{y}</y>{initial}{last_item}</state>")?;
    }
    for (edge, target) in dfa.table().edges() {
        let (from, to, label) = (edge.source.index(), target.index(), &labels[edge.symbol.index()]);
        writeln!(out, "\t\t<transition><from>{from}</from><to>{to}</to><read>{label}</read></transition>")?;
    }
    writeln!(out, "\t</automaton>\n</structure>")
}
