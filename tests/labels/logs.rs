//! The logs of language models.

use itertools::Itertools;
use plumbline::Error;
use plumbline::report::Context;
use plumbline::stats::random::generator;
use plumbline::stats::{softmax, top_label};
use rand::RngExt;
use serde_json::{Value, json};

use crate::common::{assert_near, context, session, settings, value};
use crate::files::normal;

const QUESTIONS: usize = 300;

struct Question {
    scores: Vec<f64>,
    answer: usize,
}

impl Question {
    fn top(&self) -> (usize, f64) {
        let mut p = self.scores.clone();
        softmax(&mut p);
        top_label(&p)
    }

    fn is_right(&self) -> bool {
        self.top().0 == self.answer
    }
}

/// The same questions for any `skill`, with between `fewest` and `most` options.
fn questions(task: &str, [fewest, most]: [usize; 2], skill: f64) -> Vec<Question> {
    let mut random = generator(1, task);
    let question = |_| {
        let options = random.random_range(fewest..=most);
        let answer = random.random_range(0..options);
        let score = |at: usize| -9.0 + 1.5 * normal(&mut random) + skill * f64::from(at == answer);
        Question { scores: (0..options).map(score).collect(), answer }
    };
    (0..QUESTIONS).map(question).collect()
}

/// As lm-evaluation-harness writes it. `option` gives an option's text, and `target` the field of that name.
fn log(
    task: &str,
    all: &[Question],
    option: fn(usize, usize) -> String,
    target: fn(usize, &Question) -> Value,
) -> String {
    let record = |(id, own): (usize, &Question)| {
        let pairs = own.scores.iter().map(|score| json!([score.to_string(), "False"])).collect_vec();
        let argument = |at: usize| {
            (
                format!("gen_args_{at}"),
                json!({ "arg_0": format!("Q{id}"), "arg_1": format!(" {}", option(id, at)) }),
            )
        };
        json!({
            "doc_id": id,
            "doc": { task: format!("{task} question {id}"), "label": 1 + own.answer },
            "target": target(id, own),
            "arguments": Value::Object((0..own.scores.len()).map(argument).collect()),
            "resps": pairs.iter().map(|pair| json!([pair])).collect_vec(),
            "filtered_resps": pairs,
            "metrics": ["acc", "acc_norm"],
            "acc": f64::from(own.is_right()),
            "acc_norm": f64::from(id % 2 == 0),
        })
    };
    all.iter().enumerate().map(record).join("\n")
}

fn letter(_: usize, at: usize) -> String {
    char::from(b'A' + at as u8).into()
}

fn plain(task: &str, all: &[Question]) -> String {
    log(task, all, letter, |_, own| json!(own.answer.to_string()))
}

fn open(files: &[(&str, &str)]) -> Result<Context, Error> {
    session(files)?.context(&settings(&[]))
}

fn mean(all: &[Question], of: fn(&Question) -> f64) -> f64 {
    all.iter().map(of).sum::<f64>() / all.len() as f64
}

#[track_caller]
fn assert_read(cx: &Context, all: &[Question]) {
    assert_eq!(value(cx, "data.rows"), all.len() as f64);
    assert_near(value(cx, "calibration.accuracy"), mean(all, |own| own.is_right().into()), 1e-9);
    if !cx.predictions.model.is_binary() {
        assert_near(value(cx, "calibration.predicted"), mean(all, |own| own.top().1), 1e-9);
    }
}

#[test]
fn a_target_may_be_a_place_a_letter_or_the_text_of_an_option() {
    let all = questions("arc", [3, 5], 2.0);
    let logs = [
        plain("arc", &all),
        log("arc", &all, letter, |id, own| json!(letter(id, own.answer))),
        log(
            "arc",
            &all,
            |id, at| format!("answer {}", id + at),
            |id, own| json!(format!("answer {}", id + own.answer)),
        ),
        log("arc", &all, |_, at| (at + 1).to_string(), |_, own| json!(own.answer + 1)),
    ];
    for text in logs {
        let cx = open(&[("arc.jsonl", &text)]).unwrap();
        assert_read(&cx, &all);
        assert_eq!(
            cx.predictions.model.classes().unwrap().y,
            all.iter().map(|own| own.answer as u32).collect_vec()
        );
    }
}

#[test]
fn a_rare_fifth_option_is_no_question() {
    let mut all = questions("arc", [4, 4], 2.0);
    all[17].scores.push(-7.0);
    all[40].scores.push(-12.5);
    assert_read(&open(&[("arc.jsonl", &plain("arc", &all))]).unwrap(), &all);
}

#[test]
fn of_two_options_the_grade_tells_the_right_one() {
    let all = questions("winogrande", [2, 2], 1.5);
    let text = log("winogrande", &all, |id, _| format!("ending {id}"), |id, _| json!(format!("ending {id}")));
    let cx = open(&[("winogrande.jsonl", &text)]).unwrap();
    assert_read(&cx, &all);
    assert_near(value(&cx, "calibration.observed"), mean(&all, |own| own.answer as f64), 1e-12);
}

#[test]
fn a_right_option_that_always_comes_first_is_judged_by_the_top_one() {
    let mut all = questions("truthfulqa", [2, 6], 1.0);
    for own in &mut all {
        own.scores.swap(0, std::mem::take(&mut own.answer));
    }
    let cx = open(&[("mc1.jsonl", &plain("truthfulqa", &all))]).unwrap();
    assert_read(&cx, &all);
    assert!(cx.predictions.model.classes().is_none());
}

#[test]
fn logs_with_no_confidence_in_them_are_refused() {
    let refusal = |text: String| open(&[("log.jsonl", &text)]).err().unwrap().to_string();
    assert!(
        refusal(plain("lambada", &questions("lambada", [1, 1], 0.0))).contains("that of the right answer")
    );
    let all = questions("mc2", [3, 5], 2.0);
    assert!(
        refusal(plain("mc2", &all).replace("\"acc\":1.0", "\"acc\":0.7")).contains("several right options")
    );
    assert!(refusal(plain("pmi", &all).replace("\"acc\":1.0", "\"acc\":0.0")).contains("in another way"));
    let generated = |id: usize| {
        let (target, given) = ((id * 7 % 90).to_string(), (id * 7 % 90 + id % 3 / 2).to_string());
        json!({ "doc_id": id, "target": target, "resps": [[given]], "filtered_resps": [given], "exact_match": f64::from(id % 3 < 2) })
    };
    assert!(refusal((0..QUESTIONS).map(generated).join("\n")).contains("No column looks like a probability"));
}

#[test]
fn tasks_are_groups_and_runs_are_compared_by_question() {
    let tasks = [("arc_easy", [3, 5]), ("piqa", [2, 2])];
    let [weak, strong] = [1.0, 2.5].map(|skill| tasks.map(|(task, options)| questions(task, options, skill)));
    let texts = [&weak, &strong].map(|run| [0, 1].map(|at| plain(tasks[at].0, &run[at])));
    // The order of the questions in a log says nothing.
    let reversed = texts[1][0].lines().rev().join("\n");
    let name =
        |task: usize, day: u8| format!("samples_{}_2025-03-0{day}T10-00-00.123456.jsonl", tasks[task].0);
    let one = open(&[(&name(0, 1), &texts[0][0]), (&name(1, 1), &texts[0][1])]).unwrap();
    let [weak, strong] = [weak, strong].map(|run| run.into_iter().flatten().collect_vec());
    assert_read(&one, &weak);
    assert_eq!((value(&one, "subgroups.rows (task)=piqa"), one.predictions.sides.is_none()), (300.0, true));

    let gain = mean(&strong, |own| own.is_right().into()) - mean(&weak, |own| own.is_right().into());
    let files = [
        (name(0, 1), &texts[0][0]),
        (name(1, 2), &texts[1][1]),
        (name(1, 1), &texts[0][1]),
        (name(0, 2), &reversed),
    ];
    let both = open(&files.iter().map(|(name, text)| (&**name, &***text)).collect_vec()).unwrap();
    assert_near(value(&both, "calibration.accuracy_difference model=2025-03-02T10-00-00.123456"), gain, 1e-9);
    let paths = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(run, task)| {
        (
            format!(
                "out/{}/{}/org__model/{}",
                ["base", "tuned"][run],
                tasks[task].0,
                name(task, (1 + 2 * run + task) as u8)
            ),
            &texts[run][task],
        )
    });
    let by_folder = open(&paths.iter().map(|(name, text)| (&**name, &***text)).collect_vec()).unwrap();
    assert_near(value(&by_folder, "calibration.accuracy_difference model=tuned"), gain, 1e-9);
    let renamed = open(&[("small.jsonl", &texts[0][0]), ("large.jsonl", &reversed)]).unwrap();
    assert!(value(&renamed, "calibration.accuracy_difference model=large") > 0.1);
}

#[test]
fn other_logs_need_no_known_layout() {
    let all = questions("quiz", [3, 5], 2.0);
    let lines = |line: &dyn Fn(usize, &Question) -> String| {
        all.iter().enumerate().map(|(id, own)| line(id, own)).join("\n")
    };
    let records = [
        lines(&|id, own| json!({ "logprobs": own.scores, "answer": letter(id, own.answer) }).to_string()),
        lines(&|_, own| {
            json!({ "loglikelihoods": own.scores, "gold": own.answer, "correct": own.is_right() }).to_string()
        }),
        lines(&|_, own| json!({ "choice_logprobs": own.scores, "is_correct": own.is_right() }).to_string()),
        lines(&|_, own| json!({ "logprob": own.top().1.ln(), "correct": own.is_right() }).to_string()),
        lines(&|_, own| {
            json!({ "stated_confidence": 100.0 * own.top().1, "exact_match": u8::from(own.is_right()) })
                .to_string()
        }),
    ];
    for text in records {
        assert_read(
            &open(&[("log.jsonl", &text)]).unwrap_or_else(|error| panic!("{error}: {}", &text[..150])),
            &all,
        );
    }
    let cells = |id: usize, own: &Question| {
        let scores = (0..5).map(|at| own.scores.get(at).map(f64::to_string).unwrap_or_default()).join(",");
        format!("{scores},{},{}", letter(id, own.answer), ["law", "art", "logic"][id % 3].repeat(1 + id % 10))
    };
    let cx = context(
        &format!("loglik_A,loglik_B,loglik_C,loglik_D,loglik_E,answer,subject\n{}", lines(&cells)),
        &[],
    );
    assert_read(&cx, &all);
    assert_eq!((cx.groups()[0].names.len(), cx.predictions.cluster.is_none()), (30, true));
}

#[test]
fn scores_for_mutual_information_are_no_options_and_a_target_may_be_a_letter() {
    let all = questions("arc", [3, 5], 2.0);
    let doubled =
        log("arc", &all, |id, at| format!("option {id} {at}"), |id, own| json!(letter(id, own.answer)));
    let double = |line: &str| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        let own = record["filtered_resps"].as_array().unwrap().clone();
        record["filtered_resps"] = own.iter().chain(own.iter().rev()).cloned().collect();
        record["acc_mutual_info"] = json!(1.0);
        record
    };
    assert_read(&open(&[("arc.jsonl", &doubled.lines().map(double).join("\n"))]).unwrap(), &all);
}

#[test]
fn one_token_is_not_the_answer() {
    let mut random = generator(1, "tokens");
    let record = |_| {
        let tokens = [(); 4].map(|()| -0.3 * random.random::<f64>());
        json!({ "token_logprobs": tokens, "correct": random.random_bool(tokens.iter().sum::<f64>().exp()) })
    };
    let error = open(&[("answers.jsonl", &(0..800).map(record).join("\n"))]).err().unwrap();
    assert!(error.to_string().contains("add a column with their sum"), "{error}");
}

#[test]
fn the_spellings_of_a_token_are_one_answer() {
    let all = questions("tokens", [4, 4], 2.0);
    let line = |own: &Question| {
        let spellings = own.scores.iter().zip(["A", "B", "C", "D"]).flat_map(|(score, letter)| {
            [
                (letter.to_owned(), json!(score + 0.7_f64.ln())),
                (format!(" {letter}"), json!(score + 0.3_f64.ln())),
            ]
        });
        json!({ "answer": &"ABCD"[own.answer..=own.answer], "top_logprobs": Value::Object(spellings.collect()) })
    };
    let cx = context(&all.iter().map(line).join("\n"), &[]);
    let confidence = all.iter().map(|own| own.top().1).sum::<f64>() / QUESTIONS as f64;
    assert_near(value(&cx, "calibration.predicted"), confidence, 1e-9);
}

#[test]
fn the_chance_of_the_right_option_is_no_confidence() {
    let mut random = generator(1, "gold");
    let mut csv = ["logprob,correct\n".to_owned(), "logprob,correct\n".to_owned()];
    for _ in 0..1500 {
        let odds = [0; 4].map(|_| (1.5 * normal(&mut random)).exp());
        let p = odds.map(|own| own / odds.iter().sum::<f64>());
        let luck = random.random::<f64>();
        let gold = (0..3).find(|&at| luck < p[..=at].iter().sum()).unwrap_or(3);
        let top = p.into_iter().fold(0.0, f64::max);
        for (text, chance) in csv.iter_mut().zip([p[gold], top]) {
            *text += &format!("{},{}\n", chance.ln(), u8::from(p[gold] == top));
        }
    }
    assert!(crate::common::refusal(&csv[0], &[]).to_string().contains("whichever class came true"));
    assert!(value(&context(&csv[1], &[]), "calibration.ece") < 0.05);
}

/// Four log-likelihoods, an option that is drawn from them, and the right one, which is drawn likewise.
fn sampled(line: impl Fn(usize, [f64; 4], usize, usize) -> String) -> String {
    let mut random = generator(3, "sampled");
    let question = |at: usize| {
        let scores = [(); 4].map(|()| normal(&mut random) - 9.0);
        let mut draw = || {
            scores
                .map(|score| score - (-random.random::<f64>().ln()).ln())
                .into_iter()
                .position_max_by(f64::total_cmp)
                .unwrap()
        };
        line(at, scores, draw(), draw())
    };
    (0..1000).map(question).join("\n")
}

#[test]
fn a_sampled_answer_is_taken_neither_for_the_truth_nor_for_the_likeliest() {
    let rows = sampled(|_, scores, chosen, right| {
        format!("{},{},{}", scores.iter().join(","), ["A", "B", "C", "D"][chosen], u8::from(chosen == right))
    });
    for name in ["model_answer", "answer", "prediction"] {
        let csv = format!("logprob_A,logprob_B,logprob_C,logprob_D,{name},correct\n{rows}");
        assert!(
            crate::common::refusal(&csv, &[]).to_string().contains("add a column with the right answer"),
            "{name}"
        );
    }
}

#[test]
fn a_row_for_each_option_may_be_graded_in_words() {
    let rows = sampled(|at, scores, _, right| {
        (0..4)
            .map(|own| format!("{at},{},{},{}", ["A", "B", "C", "D"][own], scores[own], own == right))
            .join("\n")
    });
    let cx = context(&format!("qid,option,logprob,is_correct\n{rows}"), &[]);
    assert!(cx.predictions.model.classes().is_some() && cx.predictions.known == 1000);
}

#[test]
fn an_option_that_is_never_right_is_an_option_still() {
    let rows = sampled(|_, scores, _, _| {
        format!("{},{}", scores.iter().join(","), ["A", "B", "C"][top_label(&scores[..3]).0])
    });
    let cx = context(&format!("logprob_A,logprob_B,logprob_C,logprob_D,gold\n{rows}"), &[]);
    assert_eq!(cx.predictions.model.classes().unwrap().names.len(), 4);
}

#[test]
fn options_are_not_judged_singly() {
    let restarting = sampled(|at, scores, _, right| {
        (0..4)
            .map(|own| format!("t{},{},o{at}x{own},{},{}", at / 500, at % 500, scores[own], own == right))
            .join("\n")
    });
    let paired = sampled(|_, [a, b, ..], _, _| format!("{a},{b},{}", a > b));
    for (header, rows) in [
        ("task,question_id,choice,logprob,is_correct", &restarting),
        ("chosen_logps,rejected_logps,correct", &paired),
        ("correct_logprob,incorrect_logprob,correct", &paired),
    ] {
        assert!(
            crate::common::refusal(&format!("{header}\n{rows}"), &[]).to_string().contains("options"),
            "{header}"
        );
    }
}

#[test]
fn a_sampled_yes_or_no_has_its_own_log_probability() {
    let rows = sampled(|at, [a, b, ..], _, _| {
        let p = 1.0 / (1.0 + (1.5 * (a - b)).exp());
        let [answer, gold] = [0.618, 0.414].map(|step| (at as f64 * step).fract() < p);
        format!(
            "{},{},{}",
            ["No", "Yes"][usize::from(answer)],
            ["No", "Yes"][usize::from(gold)],
            if answer { p } else { 1.0 - p }.ln()
        )
    });
    assert!(context(&format!("answer,gold,logprob\n{rows}"), &[]).predictions.model.is_about_top_label());
}

#[test]
fn with_no_grade_the_scores_say_whether_a_target_is_a_place_or_a_text() {
    let all = questions("sums", [4, 4], 2.0);
    let text =
        log("sums", &all, |id, at| ((id + at) % 4).to_string(), |id, own| json!((id + own.answer) % 4));
    assert_read(&open(&[("sums.jsonl", &text.replace("\"acc\":", "\"other\":"))]).unwrap(), &all);
}

#[test]
fn an_option_is_the_same_with_a_stop_or_brackets() {
    let all = questions("arc", [4, 4], 2.0);
    let line = |(id, own): (usize, &Question)| {
        let said = letter(id, own.top().0);
        let said = [format!("{said}."), format!("({said})"), said];
        format!("{},{},{}", said[id % 3], own.top().1, letter(id, own.answer))
    };
    let csv = format!("predicted,confidence,gold\n{}", all.iter().enumerate().map(line).join("\n"));
    assert_read(&context(&csv, &[]), &all);
}

#[test]
fn log_probabilities_that_a_softmax_would_misread_are_asked_about() {
    let all = questions("arc", [4, 4], 2.0);
    let csv = |cell: &dyn Fn(f64, usize) -> String| {
        let line = |own: &Question| {
            let mut p = own.scores.clone();
            softmax(&mut p);
            let cells =
                p.iter().map(|&own| cell(own, p.iter().filter(|other| **other > own).count())).join(",");
            format!("{cells},{}", letter(0, own.answer))
        };
        format!("logprob_A,logprob_B,logprob_C,logprob_D,answer\n{}", all.iter().map(line).join("\n"))
    };
    let first_answer = |csv: &str| {
        let mut given = settings(&[]);
        loop {
            match session(&[("log.csv", csv)]).unwrap().context(&given) {
                Ok(cx) => return cx,
                Err(question) => {
                    assert!(given.raw("kind").is_empty(), "{question}");
                    given = given.with(question.choices()[0].settings.clone()).unwrap();
                }
            }
        }
    };
    for absent in ["", "0"] {
        assert_read(
            &first_answer(&csv(&|p, rank| if rank < 2 { p.ln().to_string() } else { absent.into() })),
            &all,
        );
    }
    assert!(crate::common::refusal(&csv(&|p, _| p.log2().to_string()), &[]).to_string().contains("base 2"));
}

#[test]
fn the_same_holds_for_a_table_whose_right_option_always_comes_first() {
    let mut all = questions("truthful", [4, 4], 2.0);
    for own in &mut all {
        own.scores.swap(0, std::mem::take(&mut own.answer));
    }
    let lines = all.iter().map(|own| format!("{},A", own.scores.iter().join(","))).join("\n");
    let cx = context(&format!("loglik_A,loglik_B,loglik_C,loglik_D,answer\n{lines}"), &[]);
    assert_read(&cx, &all);
    let said = crate::common::words(&cx, plumbline::view::Tab::Overview);
    assert!(
        cx.predictions.model.classes().is_none()
            && !said.contains("than chance")
            && !said.contains("uninformative")
    );
}

#[test]
fn answers_that_cannot_be_graded_as_written_are_not_counted_wrong() {
    for form in ["{}) the text", "Answer: {}", "The answer is {}."] {
        let line = |row: usize| {
            let letter = &"ABCD"[row % 4..][..1];
            format!("{letter},{},0.9", if row % 3 == 1 { form.replace("{}", letter) } else { letter.into() })
        };
        let csv = format!("gold,prediction,confidence\n{}", (0..300).map(line).join("\n"));
        assert!(crate::common::refusal(&csv, &[]).to_string().contains("In 100 rows"), "{form}");
    }
    let line = |row: usize| {
        let scores = [-1.0 - row as f64 / 99.0, -2.0, -3.0, -2.5];
        json!({"loglikelihoods": scores[..2 + 2 * (row % 2)], "label": row % 3}).to_string()
    };
    let lines = (0..300).map(line).join("\n");
    assert!(
        crate::common::refusal(&lines, &[])
            .to_string()
            .contains("In 50 rows the right option is past the end")
    );
}

#[test]
fn a_second_right_answer_is_not_ignored() {
    let line = |row: usize| {
        let scores: [f64; 4] =
            std::array::from_fn(|at| if at == row % 4 { -0.5 } else { -2.0 - (row * at % 7) as f64 / 7.0 });
        let first = (row + usize::from(row.is_multiple_of(3))) % 4;
        let gold = [first, (first + 1) % 4];
        json!({"logprobs": scores, "gold": gold[..1 + usize::from(row.is_multiple_of(100))]}).to_string()
    };
    let lines = (0..600).map(line).join("\n");
    assert!(crate::common::refusal(&lines, &[]).to_string().contains("more answers"));
}
