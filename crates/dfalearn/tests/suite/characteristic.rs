//! Section 2.1 and Lemma 1 of Parekh and Honavar, against literal transcriptions.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use dfalearn::automaton::Edge;
use dfalearn::passive::Rpni;
use dfalearn::rng::{self, Rng};
use dfalearn::theory::{Characteristic, Coverage, Distribution, Form, Sampling};
use dfalearn::{Alphabet, Control, Dfa, Sample, StateId, Word, generate};
use rand::RngExt;

use dfalearn_testing::{alphabet, named_targets, product_search, random_word, small_languages, words_up_to};

type Labels = BTreeMap<Word, bool>;

fn get_state(dfa: &Dfa, word: &Word) -> StateId {
    dfa.table().run(StateId::INITIAL, word)
}

fn is_included(dfa: &Dfa, word: &Word, form: Form) -> bool {
    form == Form::Complete || !dfa.is_dead(get_state(dfa, word))
}

/// Steps 1 and 2 of the lemma's proof.
fn list_short_prefixes_and_kernel(dfa: &Dfa, form: Form) -> (BTreeSet<Word>, BTreeSet<Word>) {
    let (mut short, mut kernel, mut seen) = (BTreeSet::new(), BTreeSet::new(), HashSet::new());
    let mut open = BTreeSet::from([Word::new()]);
    while let Some(word) = open.pop_first() {
        if is_included(dfa, &word, form) {
            if seen.insert(get_state(dfa, &word)) {
                open.extend(dfa.alphabet().symbols().map(|symbol| Word::concat(&[&word, &[symbol]])));
                short.insert(word.clone());
            }
            kernel.insert(word);
        }
    }
    (short, kernel)
}

/// Step 3.
fn lemma_1(dfa: &Dfa, form: Form) -> BTreeSet<Word> {
    let (short, kernel) = list_short_prefixes_and_kernel(dfa, form);
    let empty_language = Dfa::from_fn(dfa.alphabet().clone(), 1, |_, _| 0, |_| false).unwrap();
    let mut words = BTreeSet::new();
    for beta in &kernel {
        let accepted = product_search(dfa, get_state(dfa, beta), &empty_language, StateId::INITIAL);
        words.insert(Word::concat(&[beta, &accepted.unwrap_or_default()]));
        for alpha in &short {
            if let Some(gamma) = product_search(dfa, get_state(dfa, alpha), dfa, get_state(dfa, beta)) {
                words.extend([Word::concat(&[alpha, &gamma]), Word::concat(&[beta, &gamma])]);
            }
        }
    }
    words
}

fn is_characteristic(labels: &Labels, dfa: &Dfa) -> bool {
    let (short, kernel) = list_short_prefixes_and_kernel(dfa, Form::Paper);
    let reached = |alpha: &Word| match dfa.accepts(alpha) {
        true => labels.contains_key(alpha),
        false => labels.iter().any(|(word, &label)| label && word.starts_with(alpha)),
    };
    let separated = |alpha: &Word, beta: &Word| {
        let mut tails = labels.iter().filter_map(|(word, label)| Some((word.strip_prefix(&alpha[..])?, label)));
        tails.any(|(gamma, label)| labels.get(&Word::concat(&[beta, gamma])) == Some(&!label))
    };
    let are_distinguished =
        |beta| short.iter().all(|alpha| get_state(dfa, alpha) == get_state(dfa, beta) || separated(alpha, beta));
    kernel.iter().all(|word| reached(word) && are_distinguished(word))
}

fn is_structurally_complete(labels: &Labels, dfa: &Dfa) -> bool {
    let positives = || labels.iter().filter(|entry| *entry.1).map(|entry| entry.0);
    let uses = |word: &Word, edge: Edge| {
        (0..word.len()).any(|end| word[end] == edge.symbol && get_state(dfa, &word[..end].into()) == edge.source)
    };
    dfa.table().edges().all(|(edge, target)| dfa.is_dead(target) || positives().any(|word| uses(word, edge)))
        && dfa.table().states().all(|q| !dfa.is_accepting(q) || positives().any(|word| get_state(dfa, word) == q))
}

fn label_words(dfa: &Dfa, words: impl IntoIterator<Item = Word>) -> Sample {
    Sample::from_words(dfa.alphabet(), words.into_iter().map(|word| (word.clone(), dfa.accepts(&word)))).unwrap()
}

fn rpni(sample: &Sample) -> Dfa {
    Rpni.learn(sample, &Control::new()).unwrap().model
}

/// Every small language, the named ones, and seeded larger ones with and without a dead state.
fn generate_targets(rng: &mut Rng) -> Vec<Dfa> {
    let mut targets = small_languages();
    targets.extend(named_targets().into_iter().map(|named| named.1));
    for round in 0..30 {
        let letters = alphabet(1 + round % 4);
        targets.push(generate::random_dfa(&letters, 4 + round, rng).unwrap());
        if letters.len() > 1 {
            targets.push(generate::forest_fire_dfa(&letters, 4 + round, rng, &Control::new()).unwrap());
        }
    }
    targets
}

#[test]
fn the_papers_example_has_the_papers_sets() {
    let lemma = Characteristic::new(&generate::simple_pac_figure().unwrap(), Form::Paper).unwrap();
    let text = |word: Word| lemma.target().alphabet().text(&word);
    assert_eq!(lemma.short_prefixes().map(text).collect::<Vec<_>>(), ["", "a", "b", "aa"]);
    assert_eq!(lemma.kernel().map(text).collect::<Vec<_>>(), ["", "a", "b", "aa", "aaa"]);
    let printed = Sample::from_texts(["b", "aa", "aaaa"], ["", "a", "aaa", "baa"]).unwrap();
    assert!(lemma.to_sample().unwrap().examples().eq(printed.examples()));
}

#[test]
fn lemma_1_gives_the_transcriptions_words_within_its_bounds() {
    for target in generate_targets(&mut rng::seeded(1)) {
        let (states, symbols) = (target.state_count(), target.alphabet().len());
        for &form in Form::ALL {
            let lemma = Characteristic::new(&target, form).unwrap();
            let (short, kernel) = list_short_prefixes_and_kernel(&target, form);
            assert!(lemma.short_prefixes().eq(short) && lemma.kernel().eq(kernel), "{target:?}");
            let mut words: Vec<Word> = lemma.words().collect();
            assert!((0..=lemma.len()).map_while(|index| lemma.word(index)).eq(words.clone()));
            assert_eq!(lemma.len(), words.len() as u64);
            assert!(words.len() <= states * (symbols * states + 1));
            assert!(words.iter().all(|word| word.len() < 2 * states));
            words.sort();
            assert_eq!(words, Vec::from_iter(lemma_1(&target, form)), "{form} {target:?}");
        }
    }
}

#[test]
fn rpni_returns_the_target_from_the_sample_and_its_supersets() {
    let rng = &mut rng::seeded(2);
    let mut targets = generate_targets(rng);
    targets.push(generate::random_dfa_exact(&alphabet(2), 300, rng).unwrap());
    for target in targets {
        let lemma = Characteristic::new(&target, Form::Paper).unwrap();
        for extra in [0, 1, 10, 100] {
            let added = (0..extra).map(|_| random_word(target.alphabet().len(), 12, rng));
            assert_eq!(rpni(&label_words(&target, lemma.words().chain(added))), target);
        }
    }
}

/// Red-blue RPNI as other tools have it, on a tree of the positive and the negative words.
fn red_blue_rpni(sample: &Sample) -> Dfa {
    type Tree = Vec<(Option<bool>, BTreeMap<usize, usize>)>;
    fn fold(tree: &mut Tree, into: usize, from: usize) -> bool {
        let (label, children) = tree[from].clone();
        label.is_none_or(|label| *tree[into].0.get_or_insert(label) == label)
            && children.into_iter().all(|(symbol, child)| match *tree[into].1.entry(symbol).or_insert(child) {
                own if own == child => true,
                own => fold(tree, own, child),
            })
    }
    let mut tree: Tree = vec![Default::default()];
    for example in sample.examples() {
        let end = example.word.iter().fold(0, |node, symbol| {
            tree.push(Default::default());
            let new_node = tree.len() - 1;
            *tree[node].1.entry(symbol.index()).or_insert(new_node)
        });
        tree[end].0 = Some(example.label);
    }
    let mut reds = vec![0];
    for edge in 0.. {
        let symbol = edge % sample.alphabet().len();
        let Some(&parent) = reds.get(edge / sample.alphabet().len()) else { break };
        let Some(&blue) = tree[parent].1.get(&symbol) else { continue };
        let merged = reds.iter().find_map(|&red| {
            let mut trial = tree.clone();
            trial[parent].1.insert(symbol, red);
            fold(&mut trial, red, blue).then_some(trial)
        });
        merged.map_or_else(|| reds.push(blue), |merged| tree = merged);
    }
    let next = |node: usize, symbol| tree.get(node).and_then(|node| node.1.get(&symbol).copied()).unwrap_or(tree.len());
    let accepts = |node: usize| tree.get(node).is_some_and(|node| node.0 == Some(true));
    Dfa::from_fn(sample.alphabet().clone(), tree.len() + 1, next, accepts).unwrap().minimize()
}

#[test]
fn red_blue_rpni_needs_the_complete_form() {
    let learned = |target: &Dfa, form| red_blue_rpni(&Characteristic::new(target, form).unwrap().to_sample().unwrap());
    assert!(learned(&generate::simple_pac_figure().unwrap(), Form::Paper).accepts_text("bab"));
    for target in small_languages().into_iter().chain(named_targets().into_iter().map(|named| named.1)) {
        assert_eq!(learned(&target, Form::Complete), target);
    }
}

#[test]
fn coverage_follows_the_definitions_and_its_words_complete_the_sample() {
    let rng = &mut rng::seeded(3);
    let mut verdicts = HashSet::new();
    for target in small_languages().into_iter().chain((1..=7).map(|number| generate::tomita(number).unwrap())) {
        let density = rng.random_range(0.2..1.0);
        let mut labels: Labels =
            words_up_to(2, 5).filter(|_| rng.random_bool(density)).map(|w| (w.clone(), target.accepts(&w))).collect();
        let check = |labels: &Labels| {
            Coverage::of(&label_words(&target, labels.keys().cloned()), &target, Form::Paper, &Control::new()).unwrap()
        };
        let coverage = check(&labels);
        assert_eq!(coverage.is_characteristic(), is_characteristic(&labels, &target), "{target:?} {labels:?}");
        assert_eq!(coverage.structurally_complete, is_structurally_complete(&labels, &target));
        verdicts.insert((coverage.is_characteristic(), coverage.structurally_complete));

        assert!(coverage.missing.examples().all(|example| labels.insert(example.word, example.label).is_none()));
        assert!(is_characteristic(&labels, &target) && check(&labels).is_characteristic());
        assert_eq!(rpni(&label_words(&target, labels.into_keys())), target);
    }
    assert_eq!(verdicts, HashSet::from([(true, true), (false, true), (false, false)]));
}

#[test]
fn coverage_over_many_symbols_follows_the_definition() {
    let rng = &mut rng::seeded(4);
    let mut verdicts = HashSet::new();
    for density in [0.02, 0.5, 0.9, 0.99, 1.0] {
        let target = generate::random_dfa_exact(&alphabet(10), 3, rng).unwrap();
        let mut labels: Labels =
            words_up_to(10, 3).filter(|_| rng.random_bool(density)).map(|w| (w.clone(), target.accepts(&w))).collect();
        let given = label_words(&target, labels.keys().cloned());
        let coverage = Coverage::of(&given, &target, Form::Paper, &Control::new()).unwrap();
        assert_eq!(coverage.is_characteristic(), is_characteristic(&labels, &target));
        verdicts.insert(coverage.is_characteristic());
        assert!(coverage.missing.examples().all(|example| labels.insert(example.word, example.label).is_none()));
        assert!(is_characteristic(&labels, &target));
    }
    assert_eq!(verdicts.len(), 2);
}

#[test]
fn coverage_refuses_a_label_that_the_model_contradicts() {
    let target = generate::simple_pac_figure().unwrap();
    let check = |positive, negative| {
        Coverage::of(&Sample::from_texts([positive], [negative]).unwrap(), &target, Form::Paper, &Control::new())
    };
    assert!(check("b", "aa").unwrap_err().to_string().contains("negative in the sample, but the model accepts"));
    assert!(check("c", "a").unwrap_err().to_string().contains("positive in the sample, but the model rejects"));
    assert!(!check("b", "c").unwrap().is_characteristic());
}

#[test]
fn a_written_sample_serves_the_order_in_which_it_is_read_back() {
    let (backwards, sorted) = (Alphabet::from_characters("10").unwrap(), alphabet(2));
    for target in small_languages() {
        let words =
            Sampling::new(Distribution::Characteristic).words(&target.over(&backwards).unwrap(), &Control::new());
        let written = words.unwrap().to_sample().unwrap();
        assert_eq!(rpni(&written).difference(&target).unwrap(), None);
        let reread = written.examples().map(|example| sorted.word(backwards.decode(&example.word)).unwrap());
        assert_eq!(rpni(&label_words(&target, reread)), target);
    }
}
