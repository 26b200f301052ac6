"""Two machines, each a sandbox of its own, with a clone of one project in folders of different names."""

import json
import shutil
import subprocess
import time

import pytest

from support import processes
from support.faults import Clock, without_models
from support.files import files_holding, remove_tree, write
from support.sandbox import sandbox
from support.session import Session
from support.waiting import eventually

pytestmark = pytest.mark.engine


@pytest.fixture
def laptop(box, binaries):
    with sandbox(binaries) as made:
        made.git("clone", box.git("remote", "get-url", "origin"), made.home / "work/other name")
        made.project = made.home / "work/other name"
        yield made


@pytest.fixture(params=["folder", "git"])
def target(request, box):
    path = box.home / "shared place"
    if request.param == "git":
        box.git("init", "--bare", path)
    return path


def connect(box, laptop, target, *flags):
    key = box.json("sync", "init", target, *flags)["key"]
    laptop.cli("sync", "join", target, stdin=f"\ufeff{key.lower()}\r\n")
    return key


@pytest.fixture
def folder(box, laptop):
    connect(without_models(box), without_models(laptop), box.home / "shared")
    return box.home / "shared/taffrail-1"


def add(box, text, *flags):
    return box.json("memory", "add", text, *flags)["results"][0]["memory"]["id"]


def texts(box):
    return sorted(it["text"] for it in box.memories())


def sync(*machines):
    for machine in [*machines, *machines]:
        machine.cli("sync", "now")


def everything_in(target):
    """Names and bytes, with git's objects unpacked."""
    objects = subprocess.run(["git", "-C", target, "cat-file", "--batch-all-objects", "--batch"], capture_output=True)
    files = [path for path in target.rglob("*") if path.is_file()]
    return b"".join([objects.stdout, *(bytes(path.relative_to(target)) + path.read_bytes() for path in files)])


def test_a_decision_and_an_order_hold_on_the_other_machine(box, laptop, target):
    connect(box, laptop, target)
    box.settle()
    monday = Session(box)
    monday.start()
    monday.exchange("we decided that quokka invoices are stored in whole cents, never as floats", "Understood, wombat.")
    monday.exchange("From now on, never use yarn in this project.", "Understood.")
    monday.end()
    box.settle()
    add(box, "I like short commit messages.", "--user")
    sync(box, laptop)

    tuesday = Session(laptop)
    told = tuesday.start().context
    assert "whole cents" in told
    assert "short commit messages" in told
    assert tuesday.check("yarn add left-pad").decision == "ask"
    assert not [text for text in laptop.search("wombat", "--deep") if text == "Understood, wombat."]
    assert not [word for word in (b"quokka", b"yarn", b"whole cents", b"memory") if word in everything_in(target)]

    laptop.cli("orders", "remove", laptop.json("orders", "list")["orders"][0]["id"])
    box.cli("sync", "set", "--conversations", "true")
    sync(laptop, box)
    assert box.json("orders", "list")["orders"] == []
    assert "Understood, wombat." in laptop.search("wombat", "--deep")


def test_a_purge_reaches_the_target_and_a_machine_that_never_sent_its_copy(box, laptop, target):
    connect(without_models(box), without_models(laptop), target)
    add(laptop, "The door code is quokka-7731.")
    add(laptop, "Releases are cut on Tuesdays.")
    sync(laptop, box)
    session = Session(laptop)
    session.exchange("Log in with quokka-7731 and look around.", "Done.")
    session.check("echo quokka-7731")
    laptop.settle()
    before = {path.name for path in (box.data / "sync").rglob("*.age")} | {it.name for it in target.rglob("*.age")}

    box.cli("memory", "purge", "--text", "quokka-7731", "--yes")
    assert files_holding(box.data, "quokka-7731") == []
    box.cli("sync", "now")
    listed = box.run(["git", "-C", target, "rev-list", "--all", "--objects"]).stdout + str(list(target.rglob("*.age")))
    assert [name for name in before if name in listed] == ["marker.age"]
    sync(laptop, box)
    assert "Releases are cut on Tuesdays." in texts(box)
    assert texts(box) == texts(laptop)
    laptop.cli("engine", "stop")
    assert files_holding(laptop.data, "quokka-7731") == []


@pytest.mark.linux
def test_two_edits_both_survive_whatever_the_clocks_say(box, laptop):
    without_models(box), without_models(laptop)
    laptop.cli("engine", "stop")
    Clock(laptop).set("-400d")
    connect(box, laptop, box.home / "shared")
    memory, other = add(box, "The port is 8080."), add(box, "Releases are cut on Tuesdays.")
    sync(box, laptop)
    box.cli("memory", "update", memory, "--content", "The port is 9000.")
    laptop.cli("memory", "update", memory, "--content", "The port is 9090.")
    box.cli("memory", "update", other, "--pin")
    laptop.cli("memory", "update", other, "--tag", "release")
    sync(box, laptop)
    for machine in (box, laptop):
        assert texts(machine) == ["Releases are cut on Tuesdays.", "The port is 9000.", "The port is 9090."]
        assert [(it["pinned"], it["tags"]) for it in machine.memories() if it["id"] == other] == [(True, ["release"])]
        assert len(machine.json("memory", "review")["reviews"]) == 1

    laptop.cli("memory", "forget", other)
    sync(laptop, box)
    assert len(texts(box)) == 2
    box.cli("memory", "update", add(box, "The logo is red."), "--content", "The logo is blue.")
    sync(box, laptop)
    assert [text for text in texts(laptop) if "logo" in text] == ["The logo is blue."]


@pytest.mark.parametrize("way", ["left out", "excluded", "removed", "merged"])
def test_a_purge_reaches_what_a_project_sent_before_it_stopped_syncing(box, laptop, folder, way):
    add(box, "The door code is quokka-7731.")
    box.cli("sync", "now")
    if way == "left out":
        box.cli("sync", "remove")
    elif way == "excluded":
        box.configure({f"projects.{box.project}.exclude": True})
        box.cli("sync", "now")
    elif way == "removed":
        box.cli("projects", "remove", "project", "--yes")
    else:
        box.project = write(box.home / "notes/a.md", "").parent
        box.cli("sync", "remove")
        box.cli("projects", "merge", "project", "--yes")
    box.cli("memory", "purge", "--text", "quokka-7731", "--yes", *["--all-projects"] * (way == "removed"))
    assert files_holding(box.data, "quokka-7731") == []
    sync(box, laptop)
    assert texts(laptop) == []


def test_clearing_reaches_what_a_project_had_before_it_stopped_syncing(box, laptop, folder):
    add(box, "The door code is quokka-7731.")
    sync(box, laptop)
    box.cli("sync", "remove")
    add(laptop, "Releases are cut on Tuesdays.")
    box.cli("memory", "clear", "--purge", "--before", "2020-01-01", "--yes")
    sync(laptop, box)
    assert len(texts(laptop)) == 2
    box.cli("memory", "clear", "--purge", "--yes")
    assert files_holding(box.data, "quokka-7731") == []
    sync(box, laptop)
    assert texts(laptop) == ["Releases are cut on Tuesdays."]


@pytest.mark.posix
def test_removing_a_project_waits_for_a_running_round(box):
    remote, began, ended = (box.home / name for name in ("slow.git", "began", "ended"))
    box.git("init", "--bare", remote)
    without_models(box).cli("sync", "init", remote)
    write(remote / "hooks/pre-receive", f"#!/bin/sh\ntouch '{began}'\nsleep 2\ntouch '{ended}'\n").chmod(0o755)
    add(box, "Releases are cut on Tuesdays.")
    box.spawn([box.binaries / "taffrail", "sync", "now"], stdout=subprocess.DEVNULL)
    eventually(began.exists, "the round to push")
    box.cli("projects", "remove", "project", "--yes")
    assert ended.exists()


def test_only_the_chosen_projects_travel_and_one_without_git_is_linked_by_name(box, laptop):
    without_models(box), without_models(laptop)
    connect(box, laptop, box.home / "shared", "--this-project")
    for machine, name in ((box, "notes"), (laptop, "jottings")):
        machine.project = write(machine.home / name / "a.md", "").parent
    add(box, "The essay is due in May.")
    sync(box, laptop)
    assert "notes" not in str(laptop.json("sync", "status")["elsewhere"])

    box.cli("sync", "add")
    sync(box, laptop)
    laptop.cli("sync", "add", "--as", "notes")
    sync(laptop)
    assert texts(laptop) == ["The essay is due in May."]

    box.cli("sync", "remove")
    add(box, "The talk is in June.")
    box.cli("sync", "add")
    sync(box, laptop)
    assert texts(laptop) == ["The essay is due in May.", "The talk is in June."]


def test_a_project_that_is_cloned_after_joining_gets_its_memory_by_itself(box, laptop):
    add(without_models(box), "Releases are cut on Tuesdays.")
    clone, laptop.project = laptop.project, laptop.home
    connect(box, without_models(laptop), box.home / "shared")
    laptop.project = clone
    Session(laptop).start()
    eventually(lambda: texts(laptop) == ["Releases are cut on Tuesdays."], "a round in the background", interval=1)


def test_a_project_that_was_cloned_from_a_template_is_not_the_templates_next_clone(box, laptop):
    for machine in (box, laptop):
        without_models(machine).git("remote", "set-url", "origin", "https://example.com/team/template.git")
    add(box, "Releases are cut on Tuesdays.")
    key = box.json("sync", "init", box.home / "shared")["key"]
    box.git("remote", "set-url", "origin", "https://example.com/team/shop.git")
    box.cli("projects", "rename", "Shop")
    box.cli("sync", "now")
    laptop.cli("sync", "join", box.home / "shared", stdin=key)
    assert texts(laptop) == []
    assert [it["name"] for it in laptop.json("sync", "status")["elsewhere"]] == ["Shop"]


@pytest.mark.parametrize("hosts", [("example.com", "work-alias"), ("work-alias", "example.com")])
def test_a_project_with_another_address_here_is_linked_by_name(box, laptop, hosts):
    for machine, host in zip((box, laptop), hosts, strict=True):
        without_models(machine).git("remote", "set-url", "origin", f"git@{host}:team/shop.git")
        add(machine, f"Cloned from {host}.")
    connect(box, laptop, box.home / "shared")
    laptop.cli("sync", "add", "--as", "project")
    sync(laptop, box)
    assert texts(box) == texts(laptop) == ["Cloned from example.com.", "Cloned from work-alias."]


def test_a_removed_project_stays_on_the_other_machine_and_comes_back_only_when_asked(box, laptop, folder):
    add(box, "Releases are cut on Tuesdays.")
    sync(box, laptop)
    said = box.cli("projects", "remove", "project", "--yes")
    sync(box, laptop)
    assert (texts(box), texts(laptop)) == ([], ["Releases are cut on Tuesdays."])
    assert "on your other machines" in said
    box.cli("sync", "add")
    sync(box)
    assert texts(box) == ["Releases are cut on Tuesdays."]


def test_a_wrong_key_or_a_second_init_changes_nothing(box, laptop, target):
    other_key = without_models(laptop).json("sync", "init", laptop.home / "other")["key"]
    laptop.cli("sync", "leave")
    without_models(box).cli("sync", "init", target)
    before = everything_in(target)
    assert "not the one" in laptop.attempt("sync", "join", target, stdin=other_key).stderr
    assert "not a whole" in laptop.attempt("sync", "join", target, stdin=other_key[:-3]).stderr
    assert "sync join" in laptop.refusal("sync", "init", target)
    assert laptop.json("sync", "status")["state"] == "off"
    assert everything_in(target) == before


def test_an_unreachable_target_loses_nothing(box, laptop, target):
    connect(without_models(box), without_models(laptop), target)
    away = target.rename(box.home / "away")
    add(box, "Releases are cut on Tuesdays.")
    assert "cannot be reached" in box.refusal("sync", "now")
    status = box.json("sync", "status")
    assert (status["state"], status["unsent"], target.exists()) == ("unreachable", 1, False)
    away.rename(target)
    sync(box, laptop)
    assert texts(laptop) == ["Releases are cut on Tuesdays."]


def test_odd_files_are_reported_and_lose_nothing(box, laptop, folder):
    earlier = set(folder.glob("*/*.age"))
    add(box, "Releases are cut on Tuesdays.")
    box.cli("sync", "now")
    (file,) = set(folder.glob("*/*.age")) - earlier
    whole = file.read_bytes()
    file.write_bytes(whole[:-20])
    write(file.with_name("planted.age"), json.dumps({"records": []}))
    remarks = " ".join(laptop.json("sync", "now")["remarks"])
    assert "incomplete" in remarks
    assert "does not vouch" in remarks
    assert texts(laptop) == []

    file.with_name(f"{file.stem} (conflicted copy 2026-05-01).age").write_bytes(whole)
    assert "conflicted copy. It was read" in " ".join(laptop.json("sync", "now")["remarks"])
    assert texts(laptop) == ["Releases are cut on Tuesdays."]


def test_a_newer_format_stops_sync_and_is_left_alone(box, folder):
    write(folder.with_name("taffrail-2") / "marker.age", "later")
    add(box, "Releases are cut on Tuesdays.")
    before = everything_in(folder.parent)
    assert "upgrade Taffrail" in box.refusal("sync", "now")
    assert box.json("sync", "status")["state"] == "newer_format"
    assert everything_in(folder.parent) == before


def test_a_copied_data_folder_becomes_a_machine_of_its_own(box, laptop, folder):
    laptop.cli("engine", "stop")
    box.cli("engine", "stop")
    remove_tree(laptop.data)
    shutil.copytree(box.data, laptop.data, ignore=shutil.ignore_patterns("run"))
    add(box, "Releases are cut on Tuesdays.")
    add(laptop, "The port is 8080.")
    assert "copied" in " ".join(laptop.json("sync", "now")["remarks"])
    sync(box, laptop)
    assert texts(box) == texts(laptop) == ["Releases are cut on Tuesdays.", "The port is 8080."]


def test_restoring_a_backup_takes_nothing_from_the_other_machine_and_brings_nothing_purged_back(box, laptop, folder):
    purged = add(box, "The door code is on the fridge.")
    sync(box, laptop)
    box.cli("backup", box.home / "before.tar")
    add(box, "Releases are cut on Tuesdays.")
    box.cli("orders", "add", "Never use yarn.")
    laptop.cli("memory", "purge", purged, "--yes")
    sync(box, laptop)
    box.cli("restore", box.home / "before.tar", "--yes")
    sync(box, laptop)
    for machine in (box, laptop):
        assert texts(machine) == ["Releases are cut on Tuesdays."]
        assert len(machine.json("orders", "list")["orders"]) == 1


def test_small_files_are_merged_and_leaving_keeps_the_memory(box, laptop, folder):
    for number in range(45):
        add(box, f"Shelf {number} holds item{number}.")
        box.cli("sync", "now")
    assert len(list(folder.glob("*/*.age"))) < 15
    sync(laptop)
    laptop.cli("sync", "leave")
    assert len(texts(laptop)) == 45
    assert not (laptop.data / "sync").exists()
    assert not (laptop.data / "keys/sync").exists()


def test_kills_in_mid_round_lose_nothing(box, laptop, target):
    connect(without_models(box), without_models(laptop), target)
    for number in range(8):
        machine = (box, laptop)[number % 2]
        add(machine, f"Shelf {number} holds item{number}.")
        pid = machine.engine_pid()
        syncing = machine.spawn([machine.binaries / "taffrail", "sync", "now"], stderr=subprocess.DEVNULL)
        time.sleep((number + 1) / 100)
        processes.kill(pid)
        syncing.wait()
    sync(box, laptop)
    assert len(texts(box)) == len(texts(laptop)) == 8
