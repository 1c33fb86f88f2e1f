-- Planted: on the only capability, a loop that does not allocate keeps a heartbeat from running.
import Control.Exception (evaluate)
import Work

main :: IO ()
main = together [heartbeat, solver]
  where
    heartbeat = label "heartbeat" >> forM_ [1 .. 300] (\n -> request "beat" n (sleep 2 >> crunch 1))
    solver = label "solver" >> forM_ [1, 2] (\seed -> sleep 200 >> evaluate (spin 250000000 seed))
