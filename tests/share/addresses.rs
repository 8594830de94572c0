use plumbline::chart::Theme;
use plumbline::export::share::{Address, Source, warnings};
use plumbline::view::Tab;

#[test]
fn a_readable_link_reads_and_writes_alike() {
    let fragment = "sample=credit&tab=subgroups&embed=yes&chart=groups&theme=dark&controls=bins,tabs&group=age&group=a+%26+b";
    let address = Address::parse(&format!("#{fragment}")).unwrap();
    assert_eq!(address.source, Source::Sample("credit".into()));
    assert_eq!((address.tab, address.theme), (Some(Tab::Subgroups), Some(Theme::Dark)));
    assert_eq!(address.settings.raw("group"), ["age", "a & b"]);
    assert_eq!(address.fragment(), fragment);
}

#[test]
fn no_controls_differs_from_all_controls() {
    assert_eq!(Address::parse("controls=").unwrap().controls, Some(Vec::new()));
    assert_eq!(Address::parse("#main").unwrap(), Address::default());
}

#[test]
fn a_mistake_is_named() {
    let refusal = |fragment| Address::parse(fragment).unwrap_err().to_string();
    assert!(refusal("tab=groups").contains("one of overview, compare, calibration"));
    assert!(refusal("sead=2").contains("“sead”"));
    assert!(refusal("sample=credit&src=a.csv").contains("twice"));
}

#[test]
fn no_setting_shares_a_name_with_the_address() {
    for key in ["file", "sample", "src", "report", "data", "tab", "embed", "chart", "theme", "controls"] {
        assert!(plumbline::settings::spec(key).is_none(), "{key}");
    }
}

#[test]
fn the_public_address_may_be_typed_loosely() {
    let address = Address::parse("sample=credit").unwrap();
    for base in ["https://a.example/p/", "https://a.example/p", " a.example/p/index.html?fed#tab=x "] {
        assert_eq!(address.url(base), "https://a.example/p/#sample=credit");
    }
}

#[test]
fn hosted_data_opens_through_the_outer_page_and_own_files_are_not_named() {
    let url = |fragment| Address::parse(fragment).unwrap().url("https://a.example/");
    assert_eq!(url("src=https://b.example/x.csv"), "https://a.example/open.html#src=https://b.example/x.csv");
    assert_eq!(url("file=secret.csv&seed=2"), "https://a.example/#seed=2");
}

#[test]
fn the_snippet_escapes_its_title() {
    let snippet = Address::parse("sample=credit").unwrap().iframe("https://a.example", "\"><b>", 500);
    assert!(snippet.starts_with(
        r#"<iframe src="https://a.example/#sample=credit&amp;embed=yes" title="&quot;&gt;&lt;b&gt;""#
    ));
}

#[test]
fn local_and_long_links_are_warned_of() {
    for url in [
        "http://localhost:8080/#a",
        "http://127.0.0.1/",
        "http://[::1]:80/",
        "http://192.168.0.4/",
        "file:///x",
    ] {
        assert!(warnings(url)[0].contains("others cannot open"), "{url}");
    }
    let link = |length| format!("https://localhost.example/#{}", "a".repeat(length));
    assert!(warnings(&link(1900)).is_empty());
    assert!(warnings(&link(2100))[0].contains("some mail"));
    assert!(warnings(&link(4100))[0].contains("chat and mail"));
}
