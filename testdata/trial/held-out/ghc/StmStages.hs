-- Healthy: four stages with no labels pass thousands of items through bounded STM queues.
import Control.Concurrent.STM
import Work

main :: IO ()
main = do
  queues <- replicateM 4 (newTBQueueIO 2)
  let feed = forM_ [1 .. 5000 :: Int] (atomically . writeTBQueue (head queues))
      stage from to = replicateM_ 5000 $ do
        item <- atomically (readTBQueue from)
        when (even item) (crunch 1)
        atomically (writeTBQueue to item)
      drain = replicateM_ 5000 (atomically (readTBQueue (last queues)))
  together (feed : drain : zipWith stage queues (tail queues))
