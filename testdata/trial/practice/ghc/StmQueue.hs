-- Healthy: a consumer retries on an empty STM queue, and finds work each time that it wakes.
import Control.Concurrent.STM
import Work

main :: IO ()
main = do
  queue <- newTQueueIO
  let producer = label "producer" >> replicateM_ 900 (atomically (writeTQueue queue 6) >> sleep 1)
      consumer = label "consumer" >> replicateM_ 900 (atomically (readTQueue queue) >>= crunch)
  together [producer, consumer]
