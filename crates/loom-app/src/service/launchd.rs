//! The property list of a launchd agent. launchd expands no `~` and searches no PATH.

use std::path::Path;

use super::Launch;

fn string(text: &str) -> String {
    format!(
        "<string>{}</string>",
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    )
}

pub(super) fn text(label: &str, launch: &Launch, log: &Path) -> String {
    let [binary, root, log] = [&launch.binary, &launch.root, log].map(|it| it.to_string_lossy());
    let arguments = [&*binary, "watch", "--root", &root]
        .into_iter()
        .chain(launch.flags.iter().map(String::as_str));
    let arguments: String = arguments.map(|it| format!("    {}\n", string(it))).collect();
    let variable =
        |(name, value): &(&str, String)| format!("    <key>{name}</key>{}\n", string(value));
    let (variables, label, log) =
        (String::from_iter(launch.variables.iter().map(variable)), string(label), string(&log));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `loom service install`. -->
<plist version="1.0">
<dict>
  <key>Label</key>{label}
  <key>ProgramArguments</key>
  <array>
{arguments}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>StandardOutPath</key>{log}
  <key>StandardErrorPath</key>{log}
</dict>
</plist>
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_parser_reads_the_paths_back() {
        let root = "/Users/a/Library/Mobile Documents/com~apple~CloudDocs/R&D <1>";
        let (flags, variables) = (vec!["--sync".into()], vec![("TZ", "UTC".into())]);
        let launch = Launch {
            binary: "/opt/loom".into(),
            root: root.into(),
            flags,
            variables,
            writable: Vec::new(),
        };
        let script =
            "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.argv[1].encode())))";
        let mut python = std::process::Command::new("python3");
        let read =
            python.args(["-c", script, &text("x", &launch, Path::new("/log"))]).output().unwrap();
        let read: serde_json::Value = serde_json::from_slice(&read.stdout).unwrap();
        assert_eq!(
            read["ProgramArguments"],
            serde_json::json!(["/opt/loom", "watch", "--root", root, "--sync"])
        );
        assert_eq!(
            [&read["StandardErrorPath"], &read["EnvironmentVariables"]["TZ"]],
            ["/log", "UTC"]
        );
    }
}
