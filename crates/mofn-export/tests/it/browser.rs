//! Headless Chromium, driven over a pipe by the DevTools protocol.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::engines::is_root;

/// The protocol uses descriptors 3 and 4, which only a shell can set up without `unsafe`.
const LAUNCH: &str = r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 >/dev/null </dev/null"#;
const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    folder: TempDir,
    session: Option<Value>,
    calls: usize,
    events: Vec<Value>,
}

/// What came of opening a page.
#[derive(Debug)]
pub struct Visit {
    /// The text that a reader sees.
    pub text: String,
    /// Whether the page is wider than its window.
    pub overflows: bool,
    pub scripts: u64,
    /// Everything that it asked for, other than itself.
    pub requests: Vec<String>,
    pub console: Vec<String>,
}

impl Browser {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCH, "sh"]).args(FLAGS);
        command.arg(format!("--user-data-dir={}/profile", folder.path().display()));
        command.args(is_root(folder.path()).then_some("--no-sandbox"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, replies, folder, session: None, calls: 0, events: Vec::new() };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].clone());
        for domain in ["Page", "Network", "Log", "Runtime"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert!(message.pop().is_some(), "chromium is not installed, or has stopped");
        serde_json::from_slice(&message).unwrap()
    }

    fn send(&mut self, method: &str, params: Value) -> std::io::Result<()> {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0")
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params).expect("chromium is not installed, or has stopped");
        loop {
            let message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].clone();
            }
            self.events.push(message);
        }
    }

    /// Opens `html` from a file, in a window `width` pixels wide.
    pub fn visit(&mut self, html: &str, width: u32) -> Visit {
        let path = self.folder.path().join(format!("{}.html", self.calls));
        fs::write(&path, html).unwrap();
        let url = format!("file://{}", path.display());
        let screen =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.events.clear();
        self.call("Page.navigate", json!({ "url": url }));
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            let event = self.receive();
            self.events.push(event);
        }
        let look = "[document.body.innerText, document.documentElement.scrollWidth > innerWidth, document.scripts.length]";
        let seen =
            self.call("Runtime.evaluate", json!({ "expression": look, "returnByValue": true }));
        let seen = &seen["result"]["value"];
        let of = |methods: &'static [&str]| {
            self.events.iter().filter(move |event| methods.iter().any(|m| event["method"] == *m))
        };
        let requests = of(&["Network.requestWillBeSent"])
            .filter_map(|e| e["params"]["request"]["url"].as_str());
        let console =
            of(&["Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown"]);
        Visit {
            text: seen[0].as_str().unwrap().to_owned(),
            overflows: seen[1].as_bool().unwrap(),
            scripts: seen[2].as_u64().unwrap(),
            requests: requests.filter(|asked| *asked != url).map(str::to_owned).collect(),
            console: console.map(Value::to_string).collect(),
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        _ = self.send("Browser.close", json!({}));
        _ = self.process.wait();
    }
}
