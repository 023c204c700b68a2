//! Help, completions, the manual page and colour.

use crate::harness::{Folder, Ran};

fn commands() -> Vec<String> {
    let help = Folder::new().run("--help").success();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = listed.filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(String::from).collect()
}

#[test]
fn every_command_has_examples_a_manual_section_and_completions() {
    let (folder, commands) = (Folder::new(), commands());
    assert!(commands.contains(&"parse".into()));
    let page = folder.run("manual").success();
    let scripts =
        ["bash", "zsh", "fish"].map(|it| folder.run(&format!("completions {it}")).success());
    for command in commands {
        let help = folder.run(&format!("{command} --help")).success();
        let (_, examples) = help.split_once("\nExample").expect(&command);
        assert!(examples.contains(&format!("profsift {command}")), "{command}");
        assert!(page.contains(&format!("PROFSIFT {}", command.to_uppercase())), "{command}");
        assert!(scripts.iter().all(|script| script.contains(&command)), "{command}");
    }
    assert!(page.contains(".TH profsift 1") && page.contains(r"\-\-fail\-over"));
}

#[test]
fn no_color_wins() {
    let folder = Folder::new();
    let is_coloured = |no_color| {
        let mut command = folder.command("--help");
        Ran::of(command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color))
            .success()
            .contains('\x1b')
    };
    assert!(is_coloured("") && !is_coloured("1"));
}
