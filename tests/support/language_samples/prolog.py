from grading.executor.program import Source
from tests.support.language_samples import Samples

SAMPLES = Samples(
    right=':- initialization(main).\nmain :-\n    read_line_to_string(user_input, Line),\n    split_string(Line, " ", "", Words),\n    maplist(number_string, [A, B], Words),\n    Answer is A + B,\n    writeln(Answer).\n',
    wrong=':- initialization(main).\nmain :-\n    read_line_to_string(user_input, Line),\n    split_string(Line, " ", "", Words),\n    maplist(number_string, [A, B], Words),\n    Answer is A - B,\n    writeln(Answer).\n',
    syntax_error="A = 1,\nwriteln(A),\nwrite(a b).\n",
    runtime_error="writeln(before),\natom_length(_, _).\n",
    endless="repeat, fail.\n",
    parts=Source(
        "read_line_to_codes(user_input, Line),\nphrase(sum(Sum), Line),\nwriteln(Sum).",
        ":- use_module(library(dcg/basics)).",
        "sum(Sum) --> integer(A), blanks, integer(B), { Sum is A + B }.",
    ),
    echo="read_string(user_input, _, Text), write(Text)",
)
