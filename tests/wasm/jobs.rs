//! Jobs given to the service, with every message passed through its wire form.

use std::cell::RefCell;
use std::io::Read;
use std::rc::Rc;

use plumbline::export::share::{Sharing, Source};
use plumbline::view::{Summary, Tab};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::protocol::{Content, Handle, Job, Pairs, Reply, Saving};
use crate::{files, report_service::ReportService, service::Service, slices::Slices, wire};

/// By hand: ECE is (|0.2 − 0.25| + |0.9 − 0.75|) / 2 = 0.1.
const CSV: &str = "probability,outcome\n0.2,0\n0.2,0\n0.2,0\n0.2,1\n0.9,1\n0.9,1\n0.9,1\n0.9,0\n";

fn csv(text: &str) -> Handle {
    files::file("scores.csv", text.as_bytes())
}

fn pairs(key: &str, value: &str) -> Pairs {
    vec![(key.into(), value.into())]
}

fn over_the_wire<T: Serialize + DeserializeOwned>(message: &T) -> T {
    serde_wasm_bindgen::from_value(wire::encode(message)).unwrap()
}

async fn ask(service: &Service, job: Job) -> Vec<Reply> {
    let replies = RefCell::new(Vec::new());
    service.answer(over_the_wire(&job), &|reply| replies.borrow_mut().push(over_the_wire(&reply))).await;
    replies.into_inner()
}

async fn last(service: &Service, job: Job) -> Reply {
    ask(service, job).await.pop().expect("a reply")
}

fn ask_reports(service: &ReportService, job: &Job) -> Vec<Reply> {
    let replies = RefCell::new(Vec::new());
    service.answer(over_the_wire(job), &|reply| replies.borrow_mut().push(over_the_wire(&reply)));
    replies.into_inner()
}

/// A job that one worker begins and the other ends.
async fn written(job: Job) -> Reply {
    let Reply::Unwritten(parcel) = last(&*loaded().await, job).await else { panic!() };
    ask_reports(&ReportService::default(), &Job::Write(parcel)).remove(0)
}

async fn load(content: Content) -> (Rc<Service>, Reply) {
    let service =
        Rc::new(Service::new(|name, source, settings| plumbline::table::read(name, source, settings)));
    let reply = last(&service, Job::Load(content)).await;
    (service, reply)
}

async fn loaded() -> Rc<Service> {
    load(Content::Files(vec![csv(CSV)])).await.0
}

/// Starts a job without waiting for it.
fn start(service: &Rc<Service>, job: Job) -> Rc<RefCell<Option<Vec<Reply>>>> {
    let (service, replies) = (Rc::clone(service), Rc::new(RefCell::new(None)));
    let slot = Rc::clone(&replies);
    wasm_bindgen_futures::spawn_local(async move { drop(slot.replace(Some(ask(&service, job).await))) });
    replies
}

fn has_panels(replies: &[Reply]) -> bool {
    replies.iter().any(|reply| matches!(reply, Reply::Panels(panels) if !panels.is_empty()))
}

#[wasm_bindgen_test]
fn a_file_of_several_slices_is_read_whole_and_in_order() {
    let bytes: Vec<u8> = (0..(17_u32 << 20)).map(|index| (index % 251) as u8).collect();
    let (file, positions, mut read) = (files::file("big", &bytes), RefCell::new(Vec::new()), Vec::new());
    Slices::new(&file.0, &|position| positions.borrow_mut().push(position)).read_to_end(&mut read).unwrap();
    assert!(read == bytes);
    assert_eq!(positions.into_inner(), [0.0, f64::from(16 << 20)]);
}

#[wasm_bindgen_test]
async fn figures_match_a_hand_calculation() {
    let Reply::Figures(figures) = last(&*loaded().await, Job::Figures(Vec::new())).await else { panic!() };
    let ece = figures.iter().find(|line| line.figure == "calibration.ece" && line.slice.is_empty()).unwrap();
    assert!((ece.value.unwrap() - 0.1).abs() < 1e-12);
}

#[wasm_bindgen_test]
async fn a_tab_streams_its_outline_first_and_a_refusal_keeps_the_rows() {
    let service = loaded().await;
    let refused = ask(&service, Job::Show(pairs("outcome", "absent"), Tab::Overview)).await;
    assert!(matches!(&refused[..], [Reply::Refused(error)] if error.to_string().contains("absent")));
    let replies = ask(&service, Job::Show(Vec::new(), Tab::Overview)).await;
    assert!(matches!(&replies[0], Reply::Outline(outline) if outline.summary.rows == 8));
    assert!(has_panels(&replies));
}

#[wasm_bindgen_test]
async fn of_a_burst_only_the_last_request_is_computed() {
    let service = loaded().await;
    let runs = ["5", "6", "7"].map(|bins| start(&service, Job::Show(pairs("bins", bins), Tab::Calibration)));
    while runs.iter().any(|run| run.borrow().is_none()) {
        wire::sleep(5).await;
    }
    assert_eq!(runs.map(|run| has_panels(&run.take().unwrap())), [false, false, true]);
}

#[wasm_bindgen_test]
async fn stop_ends_an_analysis_and_keeps_the_rows() {
    let service = loaded().await;
    let stopped = start(&service, Job::Show(Vec::new(), Tab::Overview));
    start(&service, Job::Stop);
    wire::sleep(20).await;
    assert!(stopped.take().unwrap().is_empty());
    assert!(has_panels(&ask(&service, Job::Show(Vec::new(), Tab::Overview)).await));
}

#[wasm_bindgen_test]
async fn parquet_is_left_to_the_heavy_reader() {
    let (_, reply) = load(Content::Files(vec![files::file("a.parquet", b"PAR1\x15\0\x15\0\0\0PAR1")])).await;
    assert!(matches!(reply, Reply::NeedsHeavyReader));
}

#[wasm_bindgen_test]
async fn a_file_is_read_again_in_the_encoding_that_its_note_offers() {
    let file = files::file("a.csv", b"p,y,city\n0.2,0,K\xf6ln\n0.7,1,Bonn\n");
    let (service, _) = load(Content::Files(vec![file])).await;
    let offers = async |settings| {
        let replies = ask(&service, Job::Show(settings, Tab::Overview)).await;
        let outline = replies
            .into_iter()
            .find_map(|reply| if let Reply::Outline(outline) = reply { Some(outline) } else { None });
        let notice =
            outline.unwrap().summary.notices.into_iter().find(|notice| notice.text.contains("bytes"));
        notice.map(|notice| notice.actions[0].settings.clone())
    };
    let answer = offers(Vec::new()).await.unwrap();
    assert_eq!(offers(answer).await, None);
}

#[wasm_bindgen_test]
async fn among_several_files_the_bad_one_is_named() {
    let (_, reply) = load(Content::Files(vec![csv(CSV), files::file("empty.csv", b"")])).await;
    assert!(matches!(reply, Reply::Refused(error) if error.to_string().starts_with("empty.csv: ")));
}

#[wasm_bindgen_test]
async fn a_linked_snapshot_recognises_its_file_and_no_other() {
    let packed = written(Job::PackReport(pairs("smallest-group", "1"), Sharing::default())).await;
    let Reply::Packed(Source::Report(packed), _) = packed else { panic!() };
    let snapshot = ReportService::default();
    ask_reports(&snapshot, &Job::Load(Content::Report(packed)));
    let matched = |text: &str| ask_reports(&snapshot, &Job::Match(vec![csv(text)])).pop();
    assert!(
        matches!(matched(CSV), Some(Reply::Matched(settings)) if settings == pairs("smallest-group", "1"))
    );
    assert!(!matches!(matched(&CSV.replace("0.9", "0.8")), Some(Reply::Matched(_))));
}

#[wasm_bindgen_test]
async fn a_saved_report_opens_again_as_a_snapshot() {
    let Reply::File(file, _) = written(Job::Save(pairs("smallest-group", "1"), Saving::Json)).await else {
        panic!()
    };
    assert_eq!(file.0.name(), "scores-report.json");
    let (content, snapshot) = (Content::Files(vec![file]), ReportService::default());
    assert!(matches!(load(content.clone()).await.1, Reply::NeedsReportReader));
    let replies = ask_reports(&snapshot, &Job::Load(content));
    assert!(matches!(&replies[..], [Reply::Loaded(loaded)] if loaded.snapshot_minimum == Some(0)));
    assert!(has_panels(&ask_reports(&snapshot, &Job::Show(Vec::new(), Tab::Overview))));
}

#[wasm_bindgen_test]
fn counts_past_the_precision_of_javascript_cross_the_wire_exactly() {
    let summary = Summary { rows: (1 << 60) + 1, ..Summary::default() };
    assert_eq!(over_the_wire(&summary), summary);
}
