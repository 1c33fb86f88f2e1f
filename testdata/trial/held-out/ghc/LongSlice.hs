-- Planted: under a long time slice, a busy thread with no label keeps a dozen short tasks waiting.
import Work

main :: IO ()
main = together (report : replicate 12 poller)
  where
    report = confess >> sleep 150 >> crunch 12000
    poller = replicateM_ 40 (timed (sleep 10 >> crunch 1))
