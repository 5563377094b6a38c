from .helpers import codes, of_course, refusal, said, vtt


def lessons(university, code):
    lesson = "[ rg:number ?n ; rdfs:label ?title ]"
    rows = university.query(f'SELECT * {{ [ rg:code "{code}" ; rg:hasLesson {lesson} ] }}')
    return sorted((int(row["n"].value), row["title"].value) for row in rows)


def test_course_folders_import_as_they_are_in_natural_order(empty, folder):
    speech = vtt("Today we look at how the rivers of the world shape the land around them.")
    names = [
        "Lecture 10.vtt",
        "Lecture 2.vtt",
        "Lecture 2.txt",
        "week 1/zoom.srt",
        "week 2/zoom.srt",
    ]
    others = ["README.txt", "meeting_saved_chat.txt", "Teams.docx", ".hidden.vtt", "video.mp4"]
    source = folder(
        {f"Geography/{name}": speech for name in names + others} | {"stray.vtt": speech}
    )
    notes = said(empty.import_files(source).notes)
    titles = ["Lecture 2", "Lecture 10", "week 1/zoom", "week 2/zoom"]
    assert lessons(empty, "Geography") == list(enumerate(titles, 1))
    assert of_course(empty, "Geography", "rg:language") == ["en"]
    for name in ("Lecture 2.txt", "meeting_saved_chat.txt", "Teams.docx", "stray.vtt"):
        assert f"{name}: Left out" in notes

    (source / "Geography" / "Lecture 3.vtt").write_text(vtt("Glaciers carve valleys."))
    report = empty.import_files(source)
    assert lessons(empty, "Geography") == list(enumerate([titles[0], "Lecture 3", *titles[1:]], 1))
    assert (report.embedded, report.conflicts) == (1, [])
    assert "no longer gives" not in said(report.notes)


def test_a_folders_name_gives_way_to_a_title_from_a_table(small, folder):
    small.import_files(folder({"al100/Vectors.vtt": vtt("A vector has a direction.")}))
    assert codes(small) == ["AL100", "BO200", "ZO300"]
    assert of_course(small, "AL100", "rdfs:label") == ["Algebra"]
    assert lessons(small, "AL100") == [(1, "Matrices"), (2, "Vectors")]


def test_without_a_table_of_lessons_the_courses_folders_stand_for_one(small, folder):
    files = {"courses.csv": "code,title,language\nGE1,Geography,en\n", "other/a.vtt": vtt("No.")}
    small.import_files(folder(files | {"transcripts/GE1/Rivers.vtt": vtt("Rivers flow.")}))
    assert lessons(small, "GE1") == [(1, "Rivers")]
    assert "other" not in codes(small)


def test_lessons_without_numbers_can_come_in_several_goes(small, folder):
    def go(name):
        table = f"course,title,transcript\nZO300,{name},{name}/zoom.vtt\n"
        return folder({"lessons.csv": table, f"{name}/zoom.vtt": vtt(f"About {name}.")}, name)

    for name in ("Fish", "Birds", "Fish"):
        report = small.import_files(go(name))
    assert lessons(small, "ZO300") == [(1, "Whales"), (2, "Fish"), (3, "Birds")]
    assert (report.version, report.notes) == (None, [])


def test_a_table_whose_headers_need_mapping_is_not_passed_over(empty, folder):
    source = folder({"Course list.csv": "ID,Name\nGE1,Maps\n", "Recordings/GE1/a.vtt": vtt("Hi.")})
    (problem,) = refusal(empty, source)
    assert problem.startswith("Course list.csv: none of its first 30 rows is a header")


def test_the_tables_encoding_leaves_webvtt_alone_and_other_json_is_left_out(small, folder):
    files = {
        "courses.csv": "code,title,language\nGE1,Café,en\n".encode("cp1252"),
        "GE1/a.vtt": vtt("Crème brûlée."),
        "GE1/metadata.json": '{"duration": 3}',
    }
    report = small.import_files(folder(files), encoding="cp1252")
    texts = of_course(small, "GE1", "rdfs:label|rg:hasLesson/rg:hasChunk/rg:text")
    assert texts == ["Café", "Crème brûlée."]
    assert "metadata.json: Left out" in said(report.notes)


def test_a_folder_of_word_transcripts_says_what_to_download(empty, folder):
    (problem,) = refusal(empty, folder({"Geography/Meeting.docx": "PK"}))
    assert "In Teams, download the transcript as .vtt" in problem
