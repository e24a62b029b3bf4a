# Tcl parses each command only when it is reached. All it can tell beforehand is that one never ends.
set source [read [open main.tcl]]
if {[info complete $source]} exit

set command ""
set number 0
foreach line [split $source \n] {
    incr number
    if {$command eq ""} {set first $number}
    append command $line \n
    if {[info complete $command]} {set command ""}
}
puts "syntax error: a brace, bracket or quote is never closed\n    (file \"main.tcl\" line $first)"
exit 1
