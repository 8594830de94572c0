use std::io::Write;

use base64::Engine;
use plumbline::export::share::{Source, html, open_data, open_report};
use plumbline::stats::random::generator;
use rand::RngExt;

use crate::fixtures::{packed, small_report};

/// People keep links. These must open for ever. They were compressed by another implementation, pyppmd.
const PINNED_REPORT: &str = "1.AHqnFwCZ1XR2xrq0Z8ife3_81k_Fesvh6nbueZ6DdksiTjJB_0479qoxQCHVVYbifAPVwyzgwtNyfB6IGbV4WX8xC9d6OntSOrsxJ4qs0jMw8U12yn3iUlDIjPE0U6DTIraqz3UBqdvMr9ojFB4WjVPZXMCJIOJCVwfICZWJiNIfnKv3Rpp5IlE9pG0G4-ohnivFfAPiNRzBgn9ZYugYGYXujxi6XycP5qhd_Bqncms7fWK5zHT5Bk8AdJjdk3FoxbLUVwY5Esxa78LZNRYuPxiCgSM-ottkZJ_I2NuBk4uKMCh6Xm1hLeuTT9VUJ59YHKU68oJbth8ChUtWayX1EIRf0AR_0dnXXJoUePekRvdefGBjrXMZchr6ySG-JOmjVa6C1X6DwjjEkLTgAEREPZbsyFEKyd5Am5DZEfKUAKbH2p3iUMEKU1XFzFSsrD3mD4gmoG2WRPWIHK6PaPAUOa6OhEqmMPz2tqkEifO7OTcnZBzKAPn0TWAXuHDu2zCS3aGyZ9HQGbgJ-LxDYaH0-PgSn6ra3Izg-PibJtqYYaj64YupjKyzysacmBPc2qk0Mric4OSL__cvpjapotBlQ9P0-wZ9epPfdtIv_wNKuSJXTTGTySV9atHiBb01WFdx9oRxXtqypiCFybqEK-IcFFnYCok-n7Q5Af1BPykhTXlLwEznQ-8gxsAW_PDDY6r4QnuH485a2KMP7ztLeNKV3uBJicfcO0YEWbwrC9z7HCzenCT5znrx97utTUnjFcwx-_5_QvO4LSMSstd8QfR649Zj5LIrgkyQcoOc9Bf2nrtJ1VQ5xwAkSzLYN3ptG6kR0qgOpAA.54effccb";
const PINNED_DATA: &str = "1.AHPzdhSapMCpXrik2CfRpXNHHmwJiK6Q_IUeAA.538fa6d1";

/// A link with a right checksum around any content, as another program might write it.
fn link_around(content: &[u8]) -> String {
    let mut encoder = ppmd_rust::Ppmd7Encoder::new(Vec::new(), 10, 8 << 20).unwrap();
    encoder.write_all(content).unwrap();
    link_of(&encoder.finish(true).unwrap())
}

fn link_of(payload: &[u8]) -> String {
    let body = format!("1.{}", base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(payload));
    format!("{body}.{:08x}", crc32fast::hash(body.as_bytes()))
}

fn refusal(link: &str) -> String {
    open_report(link).unwrap_err().to_string()
}

#[test]
fn pinned_links_open() {
    assert_eq!(open_report(PINNED_REPORT).unwrap(), small_report());
    assert_eq!(open_data(PINNED_DATA).unwrap(), ("tiny.csv".into(), b"p,y\n0.2,0\n0.9,1\n".to_vec()));
}

#[test]
fn a_link_gives_back_its_snapshot() {
    assert_eq!(open_report(&packed(&small_report())).unwrap(), small_report());
}

#[test]
fn line_breaks_and_a_closing_mark_from_mail_do_no_harm() {
    let (start, end) = PINNED_REPORT.split_at(70);
    assert_eq!(open_report(&format!("{start}\r\n {end}).")).unwrap(), small_report());
}

#[test]
fn every_cut_is_called_a_cut() {
    for length in 0..PINNED_REPORT.len() {
        assert!(refusal(&PINNED_REPORT[..length]).contains("cut off"), "{length}");
    }
}

#[test]
fn every_changed_character_is_noticed() {
    for at in 2..PINNED_REPORT.len() {
        let mut link = PINNED_REPORT.as_bytes().to_vec();
        link[at] = if link[at] == b'a' { b'b' } else { b'a' };
        let message = refusal(str::from_utf8(&link).unwrap());
        assert!(
            message.contains(if PINNED_REPORT.as_bytes()[at] == b'.' { "cut off" } else { "damaged" }),
            "{at}"
        );
    }
}

#[test]
fn later_fields_are_ignored_and_later_formats_named() {
    let with_block = |block| {
        link_around(
            format!(r#"{{"new":1,"tabs":[{{"panels":[{{"new":[],"blocks":[{block}]}}]}}]}}"#).as_bytes(),
        )
    };
    assert_eq!(open_report(&with_block(r#"{"note":"x"}"#)).unwrap().blocks().count(), 1);
    assert!(refusal(&with_block(r#"{"hologram":1}"#)).contains("newer version"));
    assert!(refusal("2.anything").contains("newer version"));
}

#[test]
fn a_link_that_swells_is_refused() {
    assert!(refusal(&link_around(&vec![b' '; 3_000_000])).contains("more than the page will open"));
    let charts =
        format!(r#"{{"tabs":[{{"panels":[{{"blocks":[{{"charts":[{}{{}}]}}]}}]}}]}}"#, "{},".repeat(500));
    assert!(refusal(&link_around(charts.as_bytes())).contains("over 400 charts"));
    let points = format!(r#"{{"points":{{"x":"0:{}0"}}}}"#, "0,".repeat(900_000));
    assert!(refusal(&link_around(points.as_bytes())).contains("more than the page will open"));
}

#[test]
fn a_link_cannot_bring_controls_or_settings_in_actions() {
    let blocks =
        r#"[{"downloads":[]},{"finding":{"actions":[{"settings":[["bins","3"]],"tab":"overview"}]}}]"#;
    let link = link_around(format!(r#"{{"tabs":[{{"panels":[{{"blocks":{blocks}}}]}}]}}"#).as_bytes());
    let blocks: Vec<_> = open_report(&link).unwrap().blocks().cloned().collect();
    assert_eq!(blocks, [plumbline::view::Block::Finding(Default::default())]);
}

#[test]
fn changed_content_under_a_right_checksum_opens_or_is_refused() {
    let json = serde_json::to_vec(&small_report()).unwrap();
    let mut random = generator(1, "damage");
    let mut opened = 0;
    for _ in 0..600 {
        let mut content = json.clone();
        let at = random.random_range(0..content.len());
        let pieces = ["", "9", "-", "e308", "e-320", "null", "\"", "[", "\\u0000"];
        content.splice(at..=at, pieces[random.random_range(0..pieces.len())].bytes());
        match open_report(&link_around(&content)) {
            Ok(snapshot) => opened += usize::from(html(&snapshot).ends_with("</html>\n")),
            Err(error) => assert!(error.to_string().starts_with("This link ")),
        }
    }
    assert!(opened > 40, "{opened}");
}

#[test]
fn noise_under_a_right_checksum_is_refused() {
    let mut random = generator(1, "payload");
    for length in 0..200 {
        // The range coder's first byte is always 0.
        let noise: Vec<u8> = [0].into_iter().chain((0..length).map(|_| random.random())).collect();
        assert!(refusal(&link_of(&noise)).starts_with("This link "));
    }
}

#[test]
fn only_a_small_file_goes_in_a_link() {
    let mut random = generator(1, "noise");
    let noise: Vec<u8> = (0..800_000).map(|_| random.random()).collect();
    let Ok(Source::Data(link)) = Source::data("a\nb.csv", &noise[..5000]) else { panic!() };
    assert_eq!(open_data(&link).unwrap(), ("a b.csv".into(), noise[..5000].to_vec()));
    for bytes in [noise, vec![b'0'; 3_000_000]] {
        assert!(Source::data("big.csv", &bytes).unwrap_err().to_string().contains("too large"));
    }
}
