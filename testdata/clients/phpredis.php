<?php
// Usage: phpredis.php host port. Needs an empty server.
// Version 5.3 holds a cursor in a signed 64-bit integer.

function expect($got, $want) {
    if ($got !== $want) {
        throw new Exception(sprintf("got %.200s, want %.200s", json_encode($got), json_encode($want)));
    }
}

// walk returns, sorted, all that a scan meets. $step moves the cursor on.
function walk(callable $step): array {
    $met = [];
    for ($cursor = null, $steps = 0; $cursor !== 0; $steps++) {
        if ($steps == 3000) {
            throw new Exception("the walk never ends, and has met " . count(array_unique($met)) . " names");
        }
        array_push($met, ...($step($cursor) ?: []));
    }
    sort($met);
    return $met;
}

$r = new Redis();
$r->connect($argv[1], (int) $argv[2]);

// Enough names that a server must page them, in sorted order.
$names = array_map(fn($i) => "name:$i", range(1000, 3999));
expect($r->mset(array_fill_keys($names, "1")), true);
expect($r->sAddArray("members", $names), count($names));
expect(walk(fn(&$cursor) => $r->scan($cursor, "name:*")), $names);
expect(walk(fn(&$cursor) => $r->sScan("members", $cursor)), $names);

foreach ([1, 3, 4, 6] as $day) {
    expect($r->setBit("month", $day, true), 0);
}
expect($r->multi()->get("month")->bitCount("month")->exec(), ["Z", 4]);

$r->rawCommand("CHECKIN.SIGN", "daily", "7", "2024-12-31");
expect($r->rawCommand("CHECKIN.CALENDAR", "daily", "7", "2024-12-30..2025-01-02"), "0100");

echo "passed with phpredis ", phpversion("redis"), "\n";
