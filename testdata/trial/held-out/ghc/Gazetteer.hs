-- Planted: each short gap between queries starts an idle collection of a large table, and the next query waits for it.
import Control.Exception (evaluate)
import qualified Data.Map.Strict as Map
import Work

main :: IO ()
main = do
  label "gazetteer"
  places <- evaluate (Map.fromDistinctAscList [(n, fromIntegral n :: Double) | n <- [1 .. 1200000 :: Int]])
  forM_ [1 .. 80] $ \n -> do
    request "query" n $
      forM_ [1 .. 30] $ \page -> evaluate (length (show (Map.elems (Map.take 300 (Map.drop (n * page) places)))))
    sleep 40
  print (Map.size places)
