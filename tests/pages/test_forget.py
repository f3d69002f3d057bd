import gc
import weakref

from app import PAGES
from softmax_lab.io import read
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.sources import File, Source
from tests.support.samples import mixed_csv


def test_forgetting_leaves_nothing_of_a_table_in_memory(open_page):
    file = File("private.csv", mixed_csv(megabytes=0.02))
    table = read(file.data, file.name)
    traces = [weakref.ref(part) for part in (file, table, *(column.values for column in table.columns))]
    app = open_page("data", Source("upload", table, TrainingSpec.of("outcome"), file))
    del file, table
    for name in PAGES:
        app.go_to(name)
    next(button for button in app.button if button.label == "Forget my data now").click().run()
    gc.collect()
    assert [trace() for trace in traces] == [None] * len(traces)
